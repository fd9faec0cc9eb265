"""Hands the browser a file that a background job has built."""

from base64 import b64encode

from panel.custom import JSComponent

# A browser cannot hold a whole large file as one text.
_PIECE_BYTES = 4 * 1024**2


class FileSaver(JSComponent):
    """Takes no room on the page."""

    _esm = """
    export function render({model}) {
      let pieces = []
      model.on("msg:custom", ({piece, name}) => {
        if (piece !== undefined) {
          const text = atob(piece), bytes = new Uint8Array(text.length)
          for (let at = 0; at < text.length; at++) { bytes[at] = text.charCodeAt(at) }
          pieces.push(bytes)
          return
        }
        const href = URL.createObjectURL(new Blob(pieces, {type: "application/octet-stream"}))
        pieces = []
        Object.assign(document.createElement("a"), {href, download: name}).click()
        setTimeout(() => URL.revokeObjectURL(href), 60_000)
      })
    }
    """

    def __init__(self) -> None:
        super().__init__(height=0, margin=0)

    def save(self, name: str, content: bytes) -> None:
        for start in range(0, len(content), _PIECE_BYTES):
            self._send_msg({"piece": b64encode(content[start : start + _PIECE_BYTES]).decode()})
        self._send_msg({"name": name})
