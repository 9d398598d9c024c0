// Adds text files to a ZIP archive, or starts one. Figures are drawn in the browser, so only it can pack them.
// The fields are those of PKWARE's APPNOTE, section 4.3.
window.subtypes = window.subtypes || {};
subtypes.zipped = async function (files, archive = new Uint8Array(22)) {
  const END_RECORD = 22; // bytes
  const bytes = (...fields) => new Uint8Array(fields.flatMap(([size, value]) => Array.from({ length: size }, (_, at) => value >>> (8 * at))));
  const end = new DataView(archive.buffer, archive.length - END_RECORD);
  let [count, offset] = [end.getUint16(10, true), end.getUint32(16, true)];
  const [entries, directory] = [[archive.subarray(0, offset)], [archive.subarray(offset, -END_RECORD)]];

  for (const [path, text] of Object.entries(files)) {
    // A gzip file is ten bytes, the deflated data, their CRC-32 and their length: all that an entry needs.
    const packing = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
    const gzip = new Uint8Array(await new Response(packing).arrayBuffer());
    const [name, data] = [new TextEncoder().encode(path), gzip.subarray(10, -8)];
    const [version, utf8, deflated, firstOf1980] = [[2, 20], [2, 0x800], [2, 8], [4, 0x210000]];
    const described = [bytes(version, utf8, deflated, firstOf1980), gzip.subarray(-8, -4), bytes([4, data.length]), gzip.subarray(-4), bytes([2, name.length], [2, 0])];
    const entry = new Blob([bytes([4, 0x04034b50]), ...described, name, data]);
    directory.push(bytes([4, 0x02014b50], version), ...described, new Uint8Array(10), bytes([4, offset]), name);
    entries.push(entry);
    [count, offset] = [count + 1, offset + entry.size];
  }
  const listing = new Blob(directory);
  return new Blob([...entries, listing, bytes([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, listing.size], [4, offset], [2, 0])]);
};
