/** Methods that work on whatever a program gives them. */
type Methods = Record<string, (this: any, ...values: any[]) => any>;

declare const members: Record<string, any>;

/** What model/vm/library.cpp provides. A host's library has more. */
declare const internal: {
  refuse(what: string, advice: string): never;
  /** An error whose message no standard words. */
  error(type: "TypeError" | "RangeError", message: string): Error;
  isConstructor(value: unknown): boolean;
  [helper: string]: any;
};
