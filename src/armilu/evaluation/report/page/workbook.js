// Write an Excel workbook in which every cell is text, so that none is run as a formula or read as a number or a date.

const SCHEMAS = "http://schemas.openxmlformats.org";
const SHEET_SPACE = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;

/** Return the workbook of one sheet, from rows of strings. The first row is the header. */
async function workbook(rows) {
  const type = (part, kind) =>
    `<Override PartName="/xl/${part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
  return zip({
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      ${type("workbook", "sheet.main")}${type("sheet", "worksheet")}${type("styles", "styles")}</Types>`,
    "_rels/.rels": relations({ officeDocument: "xl/workbook.xml" }),
    "xl/_rels/workbook.xml.rels": relations({ worksheet: "sheet.xml", styles: "styles.xml" }),
    "xl/workbook.xml": `<workbook ${SHEET_SPACE} xmlns:r="${RELATIONS}">
      <sheets><sheet name="Turns" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    // Style 1 has the number format "text", with which a cell stays text after it has been edited.
    "xl/styles.xml": `<styleSheet ${SHEET_SPACE}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
      <fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders>
      <cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="49" applyNumberFormat="1"/></cellXfs>
      <cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
    "xl/sheet.xml": `<worksheet ${SHEET_SPACE}>
      <cols><col min="1" max="${rows[0].length}" width="50" customWidth="1" style="1"/></cols>
      <sheetData>${rows.map(sheetRow).join("")}</sheetData></worksheet>`,
  });
}

function relations(targets) {
  const each = Object.entries(targets).map(
    ([kind, target]) => `<Relationship Id="${kind}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function sheetRow(texts, n) {
  const cells = texts.map((text, column) => {
    const place = String.fromCharCode(65 + column) + (n + 1);
    return `<c r="${place}" s="1" t="inlineStr"><is><t xml:space="preserve">${cellText(text)}</t></is></c>`;
  });
  return `<row r="${n + 1}">${cells.join("")}</row>`;
}

/** Escape a text for XML. What XML cannot hold, and what looks like Excel's escape for that, gets that escape. */
function cellText(text) {
  const code = character => character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return text
    .replace(/[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-f]{4})/gi, character => `_x${code(character)}_`)
    .replace(/[<>&]/g, character => `&#x${code(character)};`);
}

/** Return a zip archive of some texts by name. Gzip supplies the deflated bytes and the checksum of each. */
async function zip(files) {
  const bodies = [];
  const directory = [];
  for (const [name, text] of Object.entries(files)) {
    const gzip = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
    const [deflated, checksum, size] = [gzip.slice(10, -8), gzip.slice(-8, -4), gzip.slice(-4)];
    // The version needed, no flags, deflate, and the first day of 1980.
    const entry = [shorts(20, 0, 8, 0, 33), checksum, longs(deflated.size), size, shorts(name.length, 0)];
    directory.push("PK\x01\x02", shorts(20), ...entry, shorts(0, 0, 0), longs(0, new Blob(bodies).size), name);
    bodies.push("PK\x03\x04", ...entry, name, deflated);
  }
  const [body, listing, count] = [new Blob(bodies), new Blob(directory), Object.keys(files).length];
  return new Blob([body, listing, "PK\x05\x06", shorts(0, 0, count, count), longs(listing.size, body.size), shorts(0)]);
}

const shorts = (...numbers) => Uint16Array.from(numbers);
const longs = (...numbers) => Uint32Array.from(numbers);
