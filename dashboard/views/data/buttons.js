export function render({model}) {
  const row = element("div", {className: "buttons"})
  const fill = () => row.replaceChildren(...model.texts.map(
    (text, position) => element("button", {textContent: text, onclick: () => model.send_msg(position)})
  ))
  model.on("texts", fill)
  fill()
  return row
}
