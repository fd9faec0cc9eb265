export function render({model}) {
  const frame = element("div", {className: "scroll", tabIndex: 0, role: "region", ariaLabel: "Preview"})
  const apply = element("button", {className: "primary", textContent: "Read with these roles"})
  const undo = element("button", {textContent: "Undo", onclick: fill})
  const actions = element("div", {className: "buttons"}, apply, undo)

  function fill() {
    const {columns = [], rows = [], numbers = [], roles = [], choices = []} = model.table
    const chosen = [...roles]
    const cells = (tag, position, ...content) => element(tag, {className: roles[position] ? "used" : ""}, ...content)
    const selects = columns.map((name, position) => {
      const options = choices.map(([value, textContent]) => element("option", {value, textContent}))
      const select = element("select", {ariaLabel: `Role of ${name}`}, ...options)
      select.value = roles[position]
      select.onchange = () => {
        chosen[position] = select.value
        actions.hidden = false
      }
      return cells("th", position, element("div", {title: name}, name), select)
    })
    const body = rows.map((row, at) => element(
      "tr", {}, element("td", {className: "number"}, numbers[at]),
      ...row.map((cell, position) => cells("td", position, element("div", {title: cell}, cell))),
    ))
    const head = element("thead", {}, element("tr", {}, element("th", {className: "number"}, "Row"), ...selects))
    frame.replaceChildren(element("table", {}, head, element("tbody", {}, ...body)))
    apply.onclick = () => model.send_msg(columns.map((name, position) => [name, chosen[position]]))
    actions.hidden = true
  }

  model.on("table", fill)
  fill()
  return element("div", {}, frame, actions)
}
