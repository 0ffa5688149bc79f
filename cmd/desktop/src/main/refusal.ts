/** An error of the main process's own, with a code like the sidecar's. */
export class Refusal extends Error {
  constructor(
    readonly errorCode: string,
    message: string,
  ) {
    super(message);
  }
}
