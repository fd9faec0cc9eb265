export function render({model}) {
  const body = element("tbody")
  const headings = ["Label in the file", "Rows", "Class", "Means no label", "Order"].map((text) => element("th", {}, text))
  const apply = element("button", {className: "primary", textContent: "Apply to the labels"})
  const undo = element("button", {textContent: "Undo", onclick: reset})
  const actions = element("div", {className: "buttons"}, apply, undo)
  let rows = []

  function edit(row, changes) {
    Object.assign(row, changes)
    actions.hidden = false
  }

  function mover(position, step, sign, word) {
    const onclick = () => {
      rows.splice(position + step, 0, ...rows.splice(position, 1))
      actions.hidden = false
      fill()
      body.children[position + step].querySelector(`button[name=${word}]:enabled`)?.focus()
    }
    const ariaLabel = `Move ${rows[position].label} ${word}`
    return element("button", {className: "small", name: word, textContent: sign, ariaLabel, onclick, disabled: !rows[position + step]})
  }

  function fill() {
    body.replaceChildren(...rows.map((row, position) => {
      const name = element("input", {type: "text", value: row.name, disabled: row.missing, ariaLabel: `Class of ${row.label}`})
      const missing = element("input", {type: "checkbox", checked: row.missing, ariaLabel: `${row.label} means no label`})
      name.oninput = () => edit(row, {name: name.value})
      name.onkeydown = (event) => { if (event.key === "Enter") { apply.click() } }
      missing.onchange = () => edit(row, {missing: name.disabled = missing.checked})
      const moves = element("span", {}, mover(position, -1, "↑", "up"), mover(position, 1, "↓", "down"))
      const cells = [element("div", {title: row.label}, row.label), row.count.toLocaleString("en"), name, missing, moves]
      return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))
    }))
  }

  function reset() {
    rows = model.rows.map((row) => ({...row}))
    actions.hidden = true
    fill()
  }

  apply.onclick = () => model.send_msg(rows)
  model.on("rows", reset)
  reset()
  const table = element("table", {className: "labels"}, element("thead", {}, element("tr", {}, ...headings)), body)
  return element("div", {}, element("div", {className: "scroll tall"}, table), actions)
}
