// Reports clicks and keys in a Tabulator. Its rows and headings carry what they stand for in data attributes.

export function render({model}) {
  const box = document.createElement("div")
  const along = (event, selector) => event.composedPath().find((node) => node.matches?.(selector))

  function pick(row) {
    const {row: position, name} = row.querySelector("[data-row]").dataset
    model.send_msg({row: Number(position), name})
  }

  // A redraw replaces the rows, which would leave the keyboard's focus nowhere.
  let redraws = null
  function focus(row, options) {
    if (!row) { return }
    Object.assign(row, {tabIndex: -1}).focus(options)
    const rows = row.parentElement, same = `.tabulator-row:has([data-row="${row.querySelector("[data-row]").dataset.row}"])`
    redraws?.disconnect()
    redraws = new MutationObserver(() => {
      if (document.activeElement === document.body) { focus(rows.querySelector(same), {preventScroll: true}) }
    })
    redraws.observe(rows, {childList: true})
  }

  box.onclick = (event) => {
    const heading = along(event, "[data-sort]"), row = along(event, ".tabulator-row")
    if (heading) { model.send_msg({sort: Number(heading.dataset.sort)}) } else if (row) { pick(row) }
  }

  box.onkeydown = (event) => {
    const holder = along(event, ".tabulator-tableholder"), row = along(event, ".tabulator-row")
    const entry = () => holder.querySelector(".tabulator-selected") ?? holder.querySelector(".tabulator-row")
    const action = holder && {
      "ArrowDown": () => focus(row ? row.nextSibling : entry()),
      "ArrowUp": () => focus(row ? row.previousSibling : entry()),
      "Enter": () => row && pick(row),
      " ": () => row && pick(row),
      "Escape": () => model.send_msg({clear: true}),
    }[event.key]
    if (action) {
      event.preventDefault()
      action()
    }
  }

  model.on("msg:custom", () => {
    const [grid] = model.box.children, tabulator = grid && Bokeh.index.find_one(grid)?.tabulator
    if (tabulator && !tabulator.initialized) { tabulator.on("tableBuilt", () => grid.source.properties.data.change.emit()) }
  })

  box.append(model.get_child("box"))
  return box
}
