// Queries about a network, which follow training, replay and edits of the draft.
import type { ReadonlySignal } from "@preact/signals-core";
import { createQuery, type Query } from "../../../lib/query.ts";
import { hasWorkerStarted, loadExamples } from "../../../lib/worker/main_worker.ts";
import type { CallName, CallParameters, CallResult } from "../../../lib/worker/protocol.ts";
import {
  displayedReplayStep,
  draftKey,
  getNetworkCaller,
  loadNetwork,
  type NetworkInfo,
} from "./networks.ts";
import { runId, runReport, runState } from "./run.ts";

/** The parameters of an endpoint after its first, which is a network's id. */
export type NetworkArguments<Name extends CallName> =
  CallParameters<Name> extends [string, ...infer Rest] ? Rest : never;

export interface NetworkRequest<Name extends CallName> {
  /** In replay it has the snapshot's step as a suffix, as in "mine@40". */
  networkId: string;
  /** Distinguishes the weights that one `networkId` has over time. */
  weightsKey: string;
  arguments: NetworkArguments<Name>;
}

export interface NetworkQueryOptions<Name extends CallName> {
  endpoint: Name;
  network: ReadonlySignal<NetworkInfo>;
  /** Derives the arguments from signals. `undefined` empties the query. */
  getArguments: () => [...NetworkArguments<Name>] | undefined;
  /** Whether the call must wait for the bundled examples to load. By default it must. */
  needsExamples?: (...parameters: NetworkArguments<Name>) => boolean;
}

function getRunPosition(): string {
  return `${runReport.value?.step_count} ${runReport.value?.state}`;
}

function identifyWeights({ id, kind }: NetworkInfo): { networkId: string; weightsKey: string } {
  if (kind === "draft") return { networkId: id, weightsKey: draftKey.value };
  if (kind !== "run") return { networkId: id, weightsKey: "" };
  const step = displayedReplayStep.value;
  if (step !== undefined) return { networkId: `${id}@${step}`, weightsKey: `${runId.value}` };
  // During training the position is the query's version instead, whose refetches are throttled.
  const position = runState.value === "running" ? "running" : getRunPosition();
  return { networkId: id, weightsKey: `${runId.value} ${position}` };
}

/** Creates a query that calls `endpoint` about `network`, loading the network if necessary. */
export function createNetworkQuery<Name extends CallName>({
  endpoint,
  network,
  getArguments,
  needsExamples = () => true,
}: NetworkQueryOptions<Name>): Query<NetworkRequest<Name>, CallResult<Name>> {
  return createQuery({
    getRequest(): NetworkRequest<Name> | undefined {
      // An earlier request would be outdated when Python starts, and would delay the current one.
      if (!hasWorkerStarted.value) return undefined;
      const parameters = getArguments();
      return parameters && { ...identifyWeights(network.value), arguments: parameters };
    },
    getVersion() {
      const isLive = network.value.kind === "run" && displayedReplayStep.value === undefined;
      return isLive ? getRunPosition() : undefined;
    },
    async fetchData(request) {
      const [baseId] = request.networkId.split("@");
      const examples = needsExamples(...request.arguments) && loadExamples();
      await Promise.all([loadNetwork(baseId), examples]);
      // This inverts `NetworkArguments`, which TypeScript cannot do for a generic `Name`.
      const parameters: unknown[] = [request.networkId, ...request.arguments];
      return getNetworkCaller(baseId)(endpoint, parameters as CallParameters<Name>);
    },
  });
}
