// One labelled control with its help and its reset. Every text is set as text, never as HTML.

const LOG_STEPS_PER_DECADE = 20

function slider(model) {
  const input = element("input", {type: "range"})
  const readout = element("output")
  const toPosition = (value) => model.log ? Math.round(LOG_STEPS_PER_DECADE * Math.log10(value || model.start)) : value
  input.oninput = () => {
    const position = input.valueAsNumber
    model.value = model.log ? Number((10 ** (position / LOG_STEPS_PER_DECADE)).toPrecision(2)) : position
  }
  function show() {
    const value = model.value ?? model.start
    Object.assign(input, {min: toPosition(model.start), max: toPosition(model.end), step: model.log ? 1 : model.step})
    input.value = toPosition(value)
    const digits = Number.isInteger(value) && !model.percent ? {} : {maximumSignificantDigits: 3}
    const scientific = value !== 0 && Math.abs(value) < 1e-4
    const style = model.percent ? "percent" : "decimal"
    const text = scientific ? value.toExponential(1) : value.toLocaleString("en", {style, ...digits})
    readout.textContent = model.automatic ? `auto: ${text}` : text
    input.ariaValueText = readout.textContent
  }
  return {input, below: [input, readout], show}
}

function choice(model) {
  const input = element("select")
  input.onchange = () => { model.value = input.selectedIndex }
  function show() {
    input.replaceChildren(...model.options.map((text) => element("option", {textContent: text})))
    input.selectedIndex = model.value ?? -1
  }
  return {input, below: [input], show}
}

function toggle(model) {
  const input = element("input", {type: "checkbox"})
  input.onchange = () => { model.value = input.checked }
  return {input, before: [input], show: () => { input.checked = model.value }}
}

function number(model) {
  const input = element("input", {type: "number"})
  input.onchange = () => { if (input.reportValidity()) { model.value = input.value === "" ? null : input.valueAsNumber } }
  function show() {
    Object.assign(input, {min: model.start ?? "", max: model.end ?? "", step: model.step ?? "any"})
    input.value = model.automatic ? "" : model.value ?? ""
    input.placeholder = model.automatic && model.value !== null ? `auto: ${model.value.toLocaleString("en")}` : ""
  }
  return {input, below: [input], show}
}

export function render({model}) {
  const {input, before = [], below = [], show} = {slider, choice, toggle, number}[model.kind](model)
  const label = element("label", {htmlFor: "input"})
  const help = element("p", {id: "help", hidden: true})
  const explain = element("button", {textContent: "?", ariaExpanded: "false"})
  const reset = element("button", {textContent: "↺", title: "Reset", onclick: () => model.send_msg("reset")})
  input.id = "input"
  input.setAttribute("aria-describedby", "help")
  explain.onclick = () => {
    help.hidden = !help.hidden
    explain.ariaExpanded = String(!help.hidden)
  }
  function refresh() {
    label.textContent = model.label
    help.textContent = explain.title = model.help
    explain.ariaLabel = `Help: ${model.label}`
    reset.ariaLabel = `Reset: ${model.label}`
    input.disabled = model.disabled
    reset.disabled = model.disabled || model.at_default
    show()
  }
  model.on(["value", "label", "help", "disabled", "at_default", "automatic", "start", "end", "step", "options"], refresh)
  refresh()
  const heading = element("div", {className: "row"}, ...before, label, explain, reset)
  return element("div", {}, heading, element("div", {className: "row"}, ...below), help)
}
