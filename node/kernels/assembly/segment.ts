// The kernels that write and read segments, typed by `../segment.ts`.
export { bytesCompare, bytesCopy, vectorAppend } from "./bytes";
export * from "./column-reader";
export { columnAppend, columnEncode, columnRemap, columnRenumber } from "./column-writer";
export * from "./dictionary";
export * from "./inverter";
export * from "./plain-scanner";
export * from "./postings";
export * from "./sorting";
export { inverterSeed } from "./term-table";
export * from "./term-union";
