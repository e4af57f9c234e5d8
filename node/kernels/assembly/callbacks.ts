// What kernels ask of the TypeScript side. `kernels/callbacks.ts` describes them; this file's name is that of the import.
export declare function viewBytes(source: i32, offset: f64, length: u32): usize;
export declare function windowMask(source: i32, window: i32): usize;
export declare function checkpoint(): void;
export declare function expectBytes(bytes: f64): void;
