// One page of a table. Every text is set as text, never as HTML.

export function render({model}) {
  const box = element("div", {})

  function heading({title, numeric, order}, at) {
    const mark = element("span", {ariaHidden: "true"}, {ascending: "▲", descending: "▼"}[order] ?? "")
    const sort = element("button", {id: `sort-${at}`, onclick: () => model.send_msg({sort: title})}, title, mark)
    return element("th", {scope: "col", className: numeric ? "numeric" : "", ariaSort: order}, sort)
  }

  function row({columns, positions, selectable, selected}, at) {
    const cells = columns.map(({numeric, cells}) => {
      const text = cells[at], properties = {className: numeric ? "numeric" : ""}
      const content = text.length > 30 ? element("div", {className: "long", title: text}, text) : text
      return element("td", selectable ? {...properties, role: "gridcell"} : properties, content)
    })
    const line = element("tr", {id: `row-${at}`}, ...cells)
    if (!selectable) { return line }
    const itself = {row: positions[at], name: columns[0].cells[at]}, choose = () => model.send_msg(itself)
    const keys = {
      "Enter": choose,
      " ": choose,
      "Escape": () => model.send_msg({...itself, clear: true}),
      "ArrowUp": () => line.previousSibling?.focus(),
      "ArrowDown": () => line.nextSibling?.focus(),
    }
    return Object.assign(line, {
      ariaSelected: String(positions[at] === selected),
      tabIndex: at === Math.max(positions.indexOf(selected), 0) ? 0 : -1,
      onclick: choose,
      onkeydown: (event) => { if (keys[event.key]) { event.preventDefault(); keys[event.key]() } },
    })
  }

  function pager({page, page_size, n_rows, positions}) {
    if (n_rows <= page_size) { return "" }
    const last = Math.ceil(n_rows / page_size) - 1, first_row = page * page_size
    // Not `disabled`, which would take the keyboard's focus away at the last page.
    const turn = (label, to) => element("button", {
      id: label, ariaDisabled: String(to === page), onclick: () => model.send_msg({page: to}),
    }, label)
    const [from, to, all] = [first_row + 1, first_row + positions.length, n_rows].map((n) => n.toLocaleString("en"))
    return element(
      "footer", {},
      turn("First", 0), turn("Previous", Math.max(page - 1, 0)),
      element("output", {}, `${from}–${to} of ${all}`),
      turn("Next", Math.min(page + 1, last)), turn("Last", last),
    )
  }

  function fill() {
    const sheet = model.sheet, focused = box.getRootNode().activeElement?.id, scrolled = box.firstChild?.scrollLeft
    if (!sheet) { return box.replaceChildren() }
    const table = element(
      "table", sheet.selectable ? {role: "grid"} : {},
      element("thead", {}, element("tr", {}, ...sheet.columns.map(heading))),
      element("tbody", {}, ...sheet.positions.map((_, at) => row(sheet, at))),
    )
    box.replaceChildren(element("div", {className: "scroller"}, table), pager(sheet))
    box.firstChild.scrollLeft = scrolled ?? 0
    if (focused) { box.querySelector(`#${focused}`)?.focus({preventScroll: true}) }
  }

  model.on("sheet", fill)
  fill()
  return box
}
