// Messages between the page and the service worker. They cross releases, so their shapes are fixed.

export type InstallError = "quota" | "download";

/** Sent to every open page when an installation fails. */
export interface InstallErrorMessage {
  installError: InstallError;
}

/** The reply to any message from a page: whether the waiting service worker is activating. */
export type ActivationReply = boolean;
