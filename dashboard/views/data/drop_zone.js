const PIECE_BYTES = 4 << 20

const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20).toLocaleString("en")} MB`

export function render({model}) {
  const input = element("input", {type: "file", multiple: model.multiple, ariaLabel: model.label})
  const hint = element("span", {className: "hint", role: "status"})
  const bar = element("progress", {ariaLabel: `Upload: ${model.label}`})
  const cancel = element("button", {textContent: "Cancel"})
  const busy = element("div", {className: "buttons", hidden: true}, bar, cancel)
  const zone = element("div", {className: "zone"}, element("label", {}, input, element("b", {}, model.label), hint), busy)

  let arrived = () => {}
  model.on("msg:custom", () => arrived())
  const send = (message) => new Promise((resolve) => {
    arrived = resolve
    model.send_msg(message)
  })

  function rest(text = model.hint) {
    hint.textContent = text
    busy.hidden = true
    input.value = ""
    input.disabled = model.disabled
    zone.classList.toggle("disabled", model.disabled)
  }

  async function upload(files) {
    if (!files.length || input.disabled) { return }
    const total = files.reduce((sum, file) => sum + file.size, 0)
    if (total > model.max_bytes) { return rest(`Too large: ${megabytes(total)}, and the limit is ${megabytes(model.max_bytes)}.`) }
    if (files.length > 1 && !model.multiple) { return rest("Drop one file here, not several.") }
    let sent = 0
    let cancelled = false
    cancel.onclick = () => { cancelled = true }
    Object.assign(bar, {max: total || 1, value: 0})
    input.disabled = true
    busy.hidden = total < PIECE_BYTES
    try {
      await send({step: "reset"})
      for (const file of files) {
        await send({step: "file", name: file.name})
        for (let start = 0; start < file.size && !cancelled; start += PIECE_BYTES) {
          hint.textContent = `Uploading: ${megabytes(sent)} of ${megabytes(total)}`
          const bytes = await file.slice(start, start + PIECE_BYTES).arrayBuffer()
          await send({step: "piece", bytes})
          bar.value = sent += bytes.byteLength
        }
      }
      await send({step: cancelled ? "reset" : "done"})
      rest()
    } catch {
      await send({step: "reset"})
      rest("The browser could not read that. If it is a folder, drop the files in it, or a zip of it.")
    }
  }

  input.onchange = () => upload([...input.files])
  zone.ondragover = (event) => {
    event.preventDefault()
    zone.classList.add("over")
  }
  zone.ondragleave = () => zone.classList.remove("over")
  zone.ondrop = (event) => {
    event.preventDefault()
    zone.classList.remove("over")
    upload([...event.dataTransfer.files])
  }
  model.on(["hint", "disabled"], () => busy.hidden && rest())
  rest()
  return zone
}
