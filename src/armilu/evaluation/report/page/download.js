// Save some turns, with their reference labels, as a file that `armilu train` reads.

const COLUMNS = ["text", "acts", "context", "penman", "id"];

const FORMATS = {
  xlsx: async positions => workbook([COLUMNS, ...(await readTurns(positions, cells))]),
  jsonl: async positions => new Blob(await readTurns(positions, jsonLine)),
};

function cells(turn) {
  const row = turn.sheetRow ?? turn.row;
  return COLUMNS.map(column => (Array.isArray(row[column]) ? JSON.stringify(row[column]) : (row[column] ?? "")));
}

/** A spreadsheet that opens the line as CSV may cut it anywhere, so the signs that begin a formula are escaped. */
function jsonLine(turn) {
  const escaped = sign => `\\u00${sign.charCodeAt(0).toString(16)}`;
  return `${JSON.stringify(turn.row).replace(/(?<![\p{L}\d])[=+@-]/gu, escaped)}\n`;
}

/** Save the turns at some positions in one of the formats, and return the file's name. */
async function download(positions, format) {
  const link = element("a", { href: URL.createObjectURL(await FORMATS[format](positions)) });
  link.download = `wrong-turns.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
