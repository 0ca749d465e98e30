// The functions of `../src`.

/** An absolute path, or the pieces of a file in memory. */
export type File = string | Uint8Array[];

/** See `job.rs`. `Parts` are the contents of a job's results. */
export interface Reply<Parts> {
  parts: Parts;
  isValid: boolean;
  notes: string[];
  lines: string[];
  warnings: string[];
  code?: string;
  message?: string;
}

type Nothing = Promise<Reply<[]>>;
type One = Promise<Reply<[Uint8Array]>>;
type Proved = Promise<Reply<[proof: Uint8Array, publicSignals: Uint8Array]>>;
/** The output is among the parts unless it was given a path. */
type Written = Promise<Reply<[output?: Uint8Array]>>;
type Hashed = Promise<Reply<[hash: Uint8Array, output?: Uint8Array]>>;
type Output = string | undefined;

export interface Addon {
  fullProve(inputs: string, wasm: File, key: File): Proved;
  prove(key: File, witness: File): Proved;
  verify(key: File, publicSignals: string, proof: string): Nothing;
  calldata(publicSignals: string, proof: string): One;

  calculate(inputs: string, wasm: File, output: Output): Written;
  debug(
    inputs: string,
    wasm: File,
    output: Output,
    symbols: File | undefined,
    steps: { get: boolean; set: boolean; trigger: boolean },
  ): Written;
  satisfies(circuit: File, witness: File): Nothing;
  witnessJson(witness: File): One;

  verificationKey(key: File): One;
  contract(key: File): One;
  keyJson(key: File): Promise<Reply<Uint8Array[]>>;

  newKey(circuit: File, powers: File, output: Output): Hashed;
  newPlonkKey(isFflonk: boolean, circuit: File, powers: File, output: Output): Written;
  contribute(old: File, output: Output, name: string, entropy: string): Hashed;
  beacon(old: File, output: Output, name: string, value: string, exponent: number): Hashed;
  verifyFromCircuit(circuit: File, powers: File, key: File): Nothing;
  verifyFromFirst(first: File, powers: File, key: File): Nothing;
  exportBellman(key: File, output: Output): Written;
  contributeToBellman(curve: string, old: File, output: Output, entropy: string): Hashed;
  importBellman(old: File, parameters: File, output: Output, name: string): Written;

  setHotLimit(bytes: number): Nothing;
  release(): void;
}
