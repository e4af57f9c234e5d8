// The heap's allocator lives on the TypeScript side. This file's name is that of the import.
export declare function allocate(size: u32): usize;
export declare function release(address: usize): void;
