// The kernels that compress stored documents with a lexicon, typed by `../lexicon.ts`.
export { huffmanLengths } from "./huffman";
export { lexiconDecode, lexiconEncode } from "./lexicon-block";
export { lexiconDecoderBytes, lexiconLoadDecoder } from "./lexicon-decoder";
export { lexiconEncoderBytes, lexiconLoadEncoder } from "./lexicon-table";
export * from "./lexicon-trainer";
