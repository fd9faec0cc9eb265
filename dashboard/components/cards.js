export function render({model}) {
  const grid = element("div", {className: "grid"})

  function card({title, text, note, badge, buttons}, position) {
    const button = (label) => element("button", {onclick: () => model.send_msg([position, title, label])}, label)
    return element(
      "section", {role: "group", ariaLabel: title},
      element("h3", {}, title),
      element("p", {}, text),
      element("p", {className: "note"}, note),
      element("footer", {}, ...buttons.map(button), element("span", {}, badge)),
    )
  }

  function enable() {
    for (const button of grid.querySelectorAll("button")) { button.disabled = model.disabled }
  }

  function fill() {
    grid.replaceChildren(...model.cards.map(card))
    enable()
  }

  model.on("cards", fill)
  model.on("disabled", enable)
  fill()
  return grid
}
