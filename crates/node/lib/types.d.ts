/** An integer in decimal digits. */
export type NumericString = string;
/** A number above 2^53 must be a string or a BigInt. It is reduced modulo r. */
export type SignalValueType =
  | NumericString
  | number
  | bigint
  | boolean
  | Uint8Array
  | readonly SignalValueType[]
  | CircuitSignals;
/** A member for each input signal, or for each field of a bus. */
export interface CircuitSignals {
  readonly [signal: string]: SignalValueType;
}
/** The circuit's outputs, then its public inputs. */
export type PublicSignals = NumericString[];

export interface Groth16Proof {
  pi_a: NumericString[];
  pi_b: NumericString[][];
  pi_c: NumericString[];
  protocol: string;
  curve: string;
}

export type PlonkProof = Record<
  "A" | "B" | "C" | "Z" | "T1" | "T2" | "T3" | "Wxi" | "Wxiw",
  NumericString[]
> &
  Record<`eval_${"a" | "b" | "c" | "s1" | "s2" | "zw"}`, NumericString> & {
    protocol: string;
    curve: string;
  };

export interface FflonkProof {
  polynomials: Record<"C1" | "C2" | "W1" | "W2", NumericString[]>;
  evaluations: Record<string, NumericString>;
  protocol: string;
  curve: string;
}

export interface VerificationKey {
  protocol: string;
  curve: string;
  nPublic: number;
  [member: string]: unknown;
}

/** A call that writes such a file sets its `data`. */
export type MemoryFile =
  | { type: "mem"; data?: Uint8Array }
  | { type: "bigMem"; data?: Uint8Array[] }
  // TypeScript gives this type to `const witness = { type: "mem" }`.
  | { type: string; data?: Uint8Array | Uint8Array[]; fileName?: undefined };
export type OutputFile = string | URL | { type: "file"; fileName: string } | MemoryFile;
/** An array must not be changed or transferred until the call has settled. */
export type InputFile = OutputFile | Uint8Array | ArrayBuffer;
export type ZKArtifact = string | Uint8Array;

/** `console` is one. */
export interface Logger {
  debug?(message: string): void;
  info?(message: string): void;
  warn?(message: string): void;
  error?(message: string): void;
}

/** What a promise rejects with, unless an argument has the wrong type. That gives a `TypeError`. */
export interface ProofmillError extends Error {
  code:
    | "PROOFMILL_FILE"
    | "PROOFMILL_FORGEABLE_KEY"
    | "PROOFMILL_INPUT"
    | "PROOFMILL_MISMATCH"
    | "PROOFMILL_WITNESS"
    | "PROOFMILL_INVALID_PROOF"
    | "PROOFMILL_DEVICE"
    | "PROOFMILL_INTERNAL";
}

/** The options of snarkjs's calls tune its threads and memory. They are taken, and ignored. */
export type IgnoredOptions = object | null;
export type Signals = readonly (NumericString | number | bigint)[];

/** The calls that every protocol has. The key decides which one runs. */
export interface Proving<Proof> {
  /** A verified proof of `inputs`. The witness stays out of JavaScript's memory. */
  fullProve(
    inputs: CircuitSignals,
    wasm: InputFile,
    zkey: InputFile,
    logger?: Logger | null,
    witnessOptions?: IgnoredOptions,
    proverOptions?: IgnoredOptions,
  ): Promise<{ proof: Proof; publicSignals: PublicSignals }>;

  /** A verified proof. A witness that breaks a constraint gives an error. */
  prove(
    zkey: InputFile,
    witness: InputFile,
    logger?: Logger | null,
    options?: IgnoredOptions,
  ): Promise<{ proof: Proof; publicSignals: PublicSignals }>;

  /** Whether the proof is valid. If not, `logger.error` is told why. */
  verify(
    verificationKey: object,
    publicSignals: Signals,
    proof: object,
    logger?: Logger | null,
  ): Promise<boolean>;

  /** The arguments of the contract's `verifyProof`. */
  exportSolidityCallData(proof: object, publicSignals: Signals): Promise<string>;
}

export interface UniversalSetup {
  /** Writes a circuit's key, which needs no contribution of its own. */
  setup(r1cs: InputFile, ptau: InputFile, zkey: OutputFile, logger?: Logger | null): Promise<void>;
}

export const groth16: Proving<Groth16Proof>;
export const plonk: Proving<PlonkProof> & UniversalSetup;
export const fflonk: Omit<Proving<FflonkProof>, "exportSolidityCallData"> &
  UniversalSetup & {
    /** As in snarkjs, the signals come first here. */
    exportSolidityCallData(publicSignals: Signals, proof: object): Promise<string>;
  };

export namespace wtns {
  /** Writes the witness of `inputs`. The circuit's log is dropped, since it may be secret. */
  function calculate(
    inputs: CircuitSignals,
    wasm: InputFile,
    witness: OutputFile,
    options?: IgnoredOptions,
  ): Promise<void>;

  /** The same, with the log given to `logger.info` or the console. The options need circom 0.5. */
  function debug(
    inputs: CircuitSignals,
    wasm: InputFile,
    witness: OutputFile,
    symbols?: InputFile | null,
    options?: { get?: boolean; set?: boolean; trigger?: boolean } | null,
    logger?: Logger | null,
  ): Promise<void>;

  /** Whether the witness satisfies every constraint. If not, `logger.warn` is told which fail. */
  function check(r1cs: InputFile, witness: InputFile, logger?: Logger | null): Promise<boolean>;

  /** The value of every wire. */
  function exportJson(witness: InputFile): Promise<bigint[]>;
}

export namespace zKey {
  /** Writes a circuit's first key, and gives the circuit hash. It needs a contribution before use. */
  function newZKey(
    r1cs: InputFile,
    ptau: InputFile,
    zkey: OutputFile,
    logger?: Logger | null,
  ): Promise<Uint8Array>;

  /** Adds a secret from the operating system, mixed with `entropy`. Gives the hash to publish. */
  function contribute(
    old: InputFile,
    zkey: OutputFile,
    name?: string | null,
    entropy?: string | null,
    logger?: Logger | null,
  ): Promise<Uint8Array>;

  /** Adds a public value in hexadecimal, hashed 2^`exponent` times, for an exponent from 10 to 32. */
  function beacon(
    old: InputFile,
    zkey: OutputFile,
    name: string | null | undefined,
    value: string,
    exponent: number | string,
    logger?: Logger | null,
  ): Promise<Uint8Array>;

  /** Whether the key is the circuit's. `logger.info` is told its contributions, or `error` why not. */
  function verifyFromR1cs(
    r1cs: InputFile,
    ptau: InputFile,
    zkey: InputFile,
    logger?: Logger | null,
  ): Promise<boolean>;

  /** The same, taking the first key on trust. */
  function verifyFromInit(
    first: InputFile,
    ptau: InputFile,
    zkey: InputFile,
    logger?: Logger | null,
  ): Promise<boolean>;

  /** Writes the key in the form of bellman's phase 2. */
  function exportBellman(
    zkey: InputFile,
    parameters: OutputFile,
    logger?: Logger | null,
  ): Promise<void>;

  /** Like `contribute`, for a file in that form. */
  function bellmanContribute(
    curve: string | { name: string },
    old: InputFile,
    parameters: OutputFile,
    entropy?: string | null,
    logger?: Logger | null,
  ): Promise<Uint8Array>;

  /** Whether the new contributions are valid. Only then is the key written. */
  function importBellman(
    old: InputFile,
    parameters: InputFile,
    zkey: OutputFile,
    name?: string | null,
    logger?: Logger | null,
  ): Promise<boolean>;

  function exportVerificationKey(zkey: InputFile, logger?: Logger | null): Promise<VerificationKey>;

  /** The source of proofmill's own contract. `templates` are ignored. */
  function exportSolidityVerifier(
    zkey: InputFile,
    templates?: object | null,
    logger?: Logger | null,
  ): Promise<string>;

  /** The whole key, as `zkey export json` writes it. */
  function exportJson(zkey: InputFile): Promise<Record<string, unknown>>;
}

/** A curve has only its name. No thread keeps the process alive, so `terminate` does nothing. */
export interface Curve {
  name: string;
  terminate(): Promise<void>;
}

export namespace curves {
  function getCurveFromName(name: string): Promise<Curve>;
}

/**
 * Keys and generators stay loaded while their files add up to at most `bytes`, which is 2 GiB at first.
 * The three that were used last stay in any case, unless the limit is 0, which frees everything.
 */
export function setHotLimit(bytes: number): Promise<void>;
