// Keys for the whole page, and a guard against answering an item that is not yet on screen.

function isTyping(event) {
  const [target] = event.composedPath()
  return target.matches?.("select, textarea, input:not([type=checkbox], [type=range])")
}

export function render({model}) {
  const root = document.createElement("div")
  let answered = null

  // One answer a turn: the server starts the next turn in the message that shows the next item.
  function mayAnswer() {
    const may = answered !== model.turn
    answered = model.turn
    return may
  }

  function press(event) {
    if (!root.getClientRects().length || event.repeat || event.altKey || isTyping(event)) { return }
    const pressed = event.key.toLowerCase()
    const key = event.ctrlKey || event.metaKey ? {z: "u"}[pressed] : pressed
    if (key !== "u" && !model.keys.includes(key)) { return }
    event.preventDefault()
    if (key === "u" || mayAnswer()) { model.send_msg(key) }
  }

  function click(event) {
    const path = event.composedPath()
    const isAnswer = path.some((part) => part.matches?.("button")) && path.some((part) => part.matches?.(".answer"))
    if (isAnswer && (event.detail > 1 || !mayAnswer())) { event.stopPropagation() }
  }

  const listening = new AbortController()
  document.addEventListener("keydown", press, {signal: listening.signal})
  document.addEventListener("click", click, {capture: true, signal: listening.signal})
  model.on("remove", () => listening.abort())
  return root
}
