// Makes a network that a program defined the predicting network.
import { effect, signal, untracked } from "@preact/signals-core";
import { findRecord, generateId } from "../../../lib/storage/index.ts";
import type { CallFunction } from "../../../lib/worker/protocol.ts";
import {
  addModel,
  EXTERNAL_ID_PREFIX,
  selectNetwork,
  setExternalNetworks,
} from "../../training/state/networks.ts";
import { modelFileSchema, parseSandboxValue, scoreSchema } from "./reply_schemas.ts";
import { type Execution, liveRun, runExecutionAction, updateExecution } from "./runner.ts";
import { createNetworkCaller } from "./sandbox.ts";

/** A network that contains the user's code, so that only the sandbox can run it. */
interface SandboxNetwork {
  id: string;
  name: string;
  call: CallFunction;
  executionId: number;
}

const sandboxNetworks = signal<readonly SandboxNetwork[]>([]);
/** The id of the network that each variable of the live run was sent as, by variable name. */
const sentNetworkIds = new Map<string, Promise<string>>();

// Networks last only as long as the variables of the run that defined them.
effect(() => {
  const liveExecutionId = liveRun.value?.executionId;
  const networks = sandboxNetworks.value.filter(
    ({ executionId }) => executionId === liveExecutionId,
  );
  untracked(() => setExternalNetworks(networks));
});
effect(() => {
  liveRun.value;
  sentNetworkIds.clear();
});

/** Registers, selects and scores a network. One without the user's code is saved as a model. */
async function transferNetwork(
  execution: Execution,
  variable: string,
  call: CallFunction,
): Promise<string> {
  const sandboxId = `${EXTERNAL_ID_PREFIX}${generateId()}`;
  const name = `${variable} (${execution.path})`;
  let networkId = sandboxId;
  if (await call("notebook.networks.register_network", [variable, sandboxId])) {
    const file = await call("training.models.export_model", [sandboxId]);
    networkId = await addModel(name, parseSandboxValue(modelFileSchema, file));
  } else {
    const siblings = sandboxNetworks.value.filter(
      ({ executionId }) => executionId === execution.id,
    );
    sandboxNetworks.value = [...siblings, { id: sandboxId, name, call, executionId: execution.id }];
    await selectNetwork(sandboxId);
  }
  const reply = await call("notebook.networks.score_network", [sandboxId]);
  const score = parseSandboxValue(scoreSchema, reply);
  updateExecution(execution, ({ scores }) => ({ scores: { ...scores, [variable]: score } }));
  return networkId;
}

/**
 * Makes `variable` of the live run the predicting network, and scores it on the test set. Sending
 * it again only selects it, unless the first attempt failed or its model has been deleted.
 */
export async function sendNetwork(execution: Execution, variable: string): Promise<void> {
  const run = liveRun.value;
  if (run?.executionId !== execution.id) return;
  const transfer = () => transferNetwork(execution, variable, createNetworkCaller(run.client));
  const reselectOrTransfer = async (networkId: string) => {
    const exists = networkId.startsWith(EXTERNAL_ID_PREFIX) || findRecord("model", networkId);
    if (!exists) return transfer();
    await selectNetwork(networkId);
    return networkId;
  };
  const sending = sentNetworkIds.get(variable)?.then(reselectOrTransfer, transfer) ?? transfer();
  sentNetworkIds.set(variable, sending);
  await runExecutionAction(execution, async () => {
    await sending;
  });
}
