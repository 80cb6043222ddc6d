# Snakemake sees neither edits to imported code nor, without .snakemake/, changed params. So each
# job leaves a record with the results, and a job whose record differs is forced as by --forcerun.

from msdl.study.records import due_record, read_record


def keep_current(step, script):
    planned = {}

    @plain
    def check(wildcards):
        if tuple(wildcards) in planned:  # also when the next lines come back here
            return []
        planned[tuple(wildcards)], values = None, dict(wildcards.items())
        inputs, outputs = step.expand_input(values)[0], step.expand_output(values)[0]
        params = dict(step.expand_params(values, inputs, outputs, None)[0].items())
        code = STUDY.code(
            script, params.get("function", ""), values.get("method"), params.get("settings")
        )
        inputs = [str(file) for file in inputs if not file.is_ancient]
        key = digest(json.dumps([code.digest, params, inputs]))
        job = {"root": ROOT, "key": key, "inputs": inputs, "code": code.digest, "files": code.files}
        planned[tuple(wildcards)] = job
        for output in outputs:
            record = read_record(ROOT, output)
            if (record or os.path.exists(output)) and record != due_record(ROOT, key, inputs):
                workflow.dag.forcefiles.add(output)
        return []

    step.set_input(check)
    # Snakemake does not track a param that takes `input`.
    step.set_params(planned=lambda wildcards, input: planned[tuple(wildcards)])


for step in workflow.rules:
    file = Path(str(step.basedir), step.script or "").resolve()
    if file.is_file() and b"from msdl_job import" in file.read_bytes():
        keep_current(step, file)
