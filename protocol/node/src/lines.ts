/** Returns a function that takes a stream's text in pieces, and reports each whole line. */
export function splitLines(onLine: (line: string) => void): (piece: string) => void {
  let unfinished = "";
  return (piece) => {
    let start = 0;
    for (let end = piece.indexOf("\n"); end >= 0; end = piece.indexOf("\n", start)) {
      const line = unfinished + piece.slice(start, end);
      unfinished = "";
      start = end + 1;
      if (line.trim() !== "") onLine(line);
    }
    unfinished += piece.slice(start);
  };
}
