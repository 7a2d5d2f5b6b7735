"""A learner's program that tries each storage and network API, and a page script that runs it.

Its requests target only the loopback servers that the test starts.
"""

import json

from site_server import serve_site
from spinning_threads import wait_until_spinning

# JavaScript for a nested worker. It posts the names of the storage APIs that were accessible.
NESTED_WORKER = """
const waitForError = (target) => new Promise((resolve) => {
    target.onerror = (event) => resolve(event.preventDefault());
});
const requests = URLS.flatMap((url) => [
    () => fetch(url + "fetch", { mode: "no-cors" }),
    () => import(url + "import"),
    () => importScripts(url + "script"),
    () => waitForError(new Worker(url + "worker")),
    () => waitForError(new WebSocket(url.replace("http", "ws") + "socket")),
    () => waitForError(new EventSource(url + "events")),
    () => new FontFace("probe", `url(${url}font)`).load(),
    () => new BroadcastChannel("probe").postMessage(0),
]);
const storageApis = {
    indexedDB: async () => (await indexedDB.databases())[0].name,
    caches: async () => (await caches.keys())[0].length, // WebKit lists no cache, and others throw
    opfs: () => navigator.storage.getDirectory(),
    locks: () => navigator.locks.request("probe", () => {}),
};
const accessible = [];
const accesses = Object.entries(storageApis).map(([name, access]) => async () => {
    await access();
    accessible.push(name);
});
Promise.allSettled([...requests, ...accesses].map(async (attempt) => attempt()))
    .then(() => postMessage(accessible.sort().join()));
"""

# The first run starts the probes, which are asynchronous. Later runs print their result.
PROBE_PROGRAM = """
from contextlib import suppress
import js
from pyodide.ffi import to_js

if not hasattr(js, "probe"):
    for url in URLS:
        with suppress(Exception):
            request = js.XMLHttpRequest.new()
            request.open("GET", url + "xhr", False)
            request.send()
    js.probe = js.Worker.new(js.URL.createObjectURL(js.Blob.new(to_js([NESTED_WORKER]))))
    js.probe.onmessage = js.Array.prototype.push.bind(js.probe)
if hasattr(js.probe, "length"):
    print(f"origin={js.origin} storage=[{js.Reflect.get(js.probe, 0).data}]")
else:
    print("pending", js.performance.now())
"""

# It prints the float sizes, in bytes, whose SIMD kernels are installed.
LOOPING_PROGRAM = """
from digitlab import simd
print("kernels", sorted(simd._installations), simd.is_active())
while True: pass
"""

SCRIPT_HELPERS = """
    const runProgram = async (name, source) => {
        const files = new DataTransfer();
        files.items.add(new File([source], name));
        $("project-input").files = files.files;
        $("project-input").dispatchEvent(new Event("change"));
        await waitUntil(() => $("program")?.value === name);
        $("code-run").click();
    };
    const getOutput = () => $("code-output")?.textContent ?? "";
    const getAlert = () => $("code").querySelector("[role=alert]")?.textContent;
"""
START_LOOP_SCRIPT = """
    document.getElementById("nav-code").click();
    await waitUntil(() => $("project-input"));
    await runProgram("loop.py", PROGRAM);
    await waitUntil(() => getOutput() || getAlert());
    return getAlert() ?? getOutput().trim();
"""
STOP_SCRIPT = """
    $("code-stop").click();
    await waitUntil(() => $("code").dataset.state === "idle");
    return getAlert();
"""
PROBE_SCRIPT = """
    await caches.open("probe");
    let broadcastCount = 0;
    const channel = new BroadcastChannel("probe");
    channel.onmessage = () => broadcastCount++;
    await runProgram("probe.py", PROGRAM);
    for (let runCount = 0, previous = ""; runCount < 200; runCount++) {
        const hasNewOutput = () => getOutput() && getOutput() !== previous;
        await waitUntil(() => $("code").dataset.state === "idle" && (hasNewOutput() || getAlert()));
        previous = getOutput();
        if (!previous.startsWith("pending")) break;
        $("code-run").click();
    }
    return [getAlert() ?? getOutput().trim(), broadcastCount];
"""


def create_script(body, program=""):
    return f"const PROGRAM = {json.dumps(program)};{SCRIPT_HELPERS}{body}"


def assert_stop_ends_a_loop(run_script):
    """Also assert that the sandbox has its SIMD kernels.

    `run_script(body)` runs the body of an async function in the open page, and returns its result.
    """
    assert run_script(create_script(START_LOOP_SCRIPT, LOOPING_PROGRAM)) == "kernels [4, 8] True"
    wait_until_spinning(True)
    assert run_script(create_script(STOP_SCRIPT)) == "Stopped."
    wait_until_spinning(False)


def assert_programs_are_isolated(site, run_script):
    """The Code view of the page that `site` serves must be open."""
    with serve_site() as other_site:
        urls = [f"{server.url}probe-" for server in (site, other_site)]
        nested_worker = f"const URLS = {json.dumps(urls)};{NESTED_WORKER}"
        program = f"URLS = {urls!r}\nNESTED_WORKER = {nested_worker!r}{PROBE_PROGRAM}"
        actual = run_script(create_script(PROBE_SCRIPT, program))
        requested = [name for name in site.requested if name.startswith("probe-")]
        actual += [requested, other_site.requested]
    assert actual == ["origin=null storage=[]", 0, [], []], actual
