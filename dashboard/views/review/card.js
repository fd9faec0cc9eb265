// The item under review. Every text is set as text, never as HTML.

function isTyping(event) {
  const [target] = event.composedPath()
  return target.matches?.("select, textarea, input:not([type=checkbox], [type=range])")
}

function subject(card) {
  const parts = []
  if (card.image) {
    const image = element("img", {referrerPolicy: "no-referrer", alt: "The item's image", src: card.image})
    image.onerror = () => image.replaceWith(element("p", {className: "hint"}, `Could not load ${card.image}`))
    parts.push(image)
  }
  if (card.text) { parts.push(element("p", {className: "text", tabIndex: 0}, card.text)) }
  if (card.note) { parts.push(element("p", {className: "hint"}, card.note)) }
  return element("div", {className: "subject"}, element("h3", {}, card.item), ...parts)
}

function choiceButton(choice, send) {
  const bar = element("span", {className: "bar"})
  bar.style.width = `${100 * choice.share}%`
  return element(
    "button", {className: "choice", onclick: () => send("rule", choice.code)},
    bar,
    element("kbd", {}, choice.key),
    element("span", {className: "name"}, choice.name, element("small", {title: choice.voters}, choice.voters)),
    element("span", {className: "votes"}, choice.votes, element("small", {}, choice.chance)),
  )
}

function otherClasses(classes, send) {
  const list = element("select", {ariaLabel: "Another class"}, ...classes.map((name) => element("option", {}, name)))
  const rule = element("button", {onclick: () => send("rule", list.selectedIndex)}, "Rule this class")
  return element("div", {className: "actions"}, list, rule)
}

export function render({model}) {
  const root = element("section", {ariaLabel: "Item under review"})
  // The turn goes with each answer, so that a second key press never rules on an item that is not yet on screen.
  const send = (action, code = null) => model.send_msg({action, code, turn: model.card.turn})

  function show() {
    const card = model.card
    const hadFocus = root.matches(":focus-within")
    const action = (name, key, text, disabled) =>
      element("button", {disabled, onclick: () => send(name)}, element("kbd", {}, key), text)
    const answers = element(
      "div", {className: "answers"},
      ...card.choices.map((choice) => choiceButton(choice, send)),
      ...(card.classes.length ? [otherClasses(card.classes, send)] : []),
      element(
        "div", {className: "actions"},
        action("skip", "S", "Skip", !card.choices.length), action("undo", "U", "Undo", !card.can_undo),
      ),
    )
    const reason = element("p", {className: "hint", role: "status", tabIndex: -1}, card.reason)
    root.replaceChildren(reason, element("div", {className: "sides"}, subject(card), answers))
    if (hadFocus) { reason.focus({preventScroll: true}) }
  }

  function press(event) {
    if (!root.isConnected || event.repeat || event.altKey || isTyping(event)) { return }
    const key = event.key.toLowerCase()
    const modified = event.ctrlKey || event.metaKey
    const choice = model.card.choices.find((each) => each.key === key)
    if (key === (modified ? "z" : "u")) { send("undo") }
    else if (!modified && key === "s") { send("skip") }
    else if (!modified && choice) { send("rule", choice.code) }
    else { return }
    event.preventDefault()
  }

  document.addEventListener("keydown", press)
  model.on("remove", () => document.removeEventListener("keydown", press))
  model.on("card", show)
  show()
  return root
}
