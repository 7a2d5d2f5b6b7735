"""Direct access to the page's IndexedDB database, for end-to-end tests."""

# Defines `readRecords(kind)`, which reads IndexedDB independently of the page's code.
READ_RECORDS_SCRIPT = """
    const getResult = (request) =>
        new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
    async function readRecords(kind) {
        const database = await getResult(indexedDB.open("digitlab:/class/7a/"));
        const store = database.transaction("records").objectStore("records");
        const records = await getResult(store.index("kind").getAll(kind));
        database.close();
        return records;
    }"""
LIST_RUNS_SCRIPT = f"""async () => {{
    {READ_RECORDS_SCRIPT}
    const runs = await readRecords("run");
    return runs.map(({{ format, name, data }}) => ({{ format, name, steps: data.steps }}));
}}"""
UPDATE_FIRST_RUN_SCRIPT = f"""async (changes) => {{
    {READ_RECORDS_SCRIPT}
    const [run] = await readRecords("run");
    const database = await getResult(indexedDB.open("digitlab:/class/7a/"));
    const store = database.transaction("records", "readwrite").objectStore("records");
    await getResult(store.put({{ ...run, ...changes }}));
    database.close();
}}"""


def wait_until_stored(lab, kind, condition):
    """Poll IndexedDB until the JavaScript expression `condition` holds for a record's `data`."""
    is_stored = lab.page.evaluate(f"""async () => {{
        {READ_RECORDS_SCRIPT}
        const deadline = performance.now() + 30_000;
        while (performance.now() < deadline) {{
            if ((await readRecords("{kind}")).some(({{ data }}) => {condition})) return true;
            await new Promise((resolve) => setTimeout(resolve, 20));
        }}
        return false;
    }}""")
    assert is_stored, f"no {kind} record with {condition}"


def list_stored_runs(lab):
    return lab.page.evaluate(LIST_RUNS_SCRIPT)


def update_first_run(lab, **changes):
    lab.page.evaluate(UPDATE_FIRST_RUN_SCRIPT, changes)
