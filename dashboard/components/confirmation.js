export function render({model}) {
  const confirm = element("button", {className: "main", onclick: () => model.send_msg(true)}, "Confirm")
  const cancel = element("button", {onclick: () => model.send_msg(false)}, "Cancel")
  const row = element("div", {className: "row"}, confirm, cancel)
  row.onkeydown = (event) => { if (event.key === "Escape") { model.send_msg(false) } }

  let opener = null, isShown = false
  function remember(event) {
    if (!isShown) { opener = event.composedPath().find((node) => node.tagName === "BUTTON") }
  }
  // The focus goes to Cancel, so that an Enter too many decides nothing.
  const appearance = new ResizeObserver(() => {
    if (isShown === row.offsetWidth > 0) { return }
    isShown = !isShown
    if (isShown) { cancel.focus() } else { requestAnimationFrame(() => opener?.focus({preventScroll: true})) }
  })

  const enable = () => { confirm.disabled = !model.ready }
  document.addEventListener("click", remember, true)
  appearance.observe(row)
  model.on("remove", () => { document.removeEventListener("click", remember, true); appearance.disconnect() })
  model.on("ready", enable)
  enable()
  return row
}
