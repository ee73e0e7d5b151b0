import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lines } from "../kernels/pythons";
import { temporaryFolder } from "../support/folders";
import { describeNeeding } from "../support/needs";
import { eventually } from "../support/waiting";
import { open, openMarked, OTHER, TABLE } from "./marks";

const tables = (...names: string[]) => Object.fromEntries(names.map((name) => [`${name}.csv`, TABLE]));
const python = (script: string) => `subprocess.run([sys.executable, '${script}'], check=True)`;
const shell = (command: string) => `subprocess.run(${JSON.stringify(command)}, shell=True, check=True)`;
const IMPORTS = "import os, subprocess, sys";

const MAKE_ALL = {
  "make_all.py": lines(
    "import glob, os, helper",
    "text = open(os.path.join('data', 'raw.csv')).read() + ''.join(open(f).read() for f in glob.glob('parts/*.csv'))",
    "if os.path.exists('extra.csv'): text += open('extra.csv').read()",
    "os.makedirs('out', exist_ok=True)",
    "open('out/all.txt', 'w').write(helper.tidy(text) + os.environ['UNIT'])",
  ),
  "helper.py": "def tidy(text): return text.strip()\n",
  ".env": "UNIT=kg\n",
  ...tables("data/raw", "data/unused", "parts/one"),
};

describeNeeding(["Linux"], "what the system tells of reads", () => {
  it("makes a script's result stale for its data, helpers, listings and probes, and for nothing else", async () => {
    const { run, put, expect, remove, record, identical } = await open(MAKE_ALL);
    await run(IMPORTS);
    const changes: [path: string, content?: string][] = [
      ["data/raw.csv"],
      ["helper.py", "def tidy(text): return text.upper()\n"],
      ["parts/two.csv"],
      ["extra.csv"],
    ];
    for (const [path, content] of changes) {
      await run(python("make_all.py"));
      for (const other of ["data/unused.csv", "data/new.csv", "parts/notes.txt", `${path.length}.md`]) put(other, path);
      await expect("current", "out/all.txt");
      put(path, content);
      await expect("stale", "out/all.txt");
      assert.equal((await record("out/all.txt")).changes.length, 1);
    }
    await run(python("make_all.py"));
    await identical("out/all.txt");
    put(".env", "UNIT=g\n");
    await expect("stale", "out/all.txt");
    put(".env", "UNIT=kg\n");
    remove("parts/one.csv");
    await expect("stale", "out/all.txt");
  });

  it("gives each output to its own statement, and follows a file from one to the next", async () => {
    const files = { "job.sh": "cat b.csv > b.out; cat b.csv > first.out\n", ...tables("a", "b", "c", "d", "many/x") };
    const { run, put, expect, record } = await open(files);
    const code = lines(
      IMPORTS,
      "save('first.out', open('d.csv').read())",
      shell("sort < a.csv > middle.tmp"),
      `for name in ['named.out']:\n    save(name, 1)\n    ${shell("sh job.sh")}`,
      shell("cp middle.tmp a.out"),
      "os.remove('middle.tmp')",
      `for name in ['1.out', '2.out']: subprocess.run(['cp', 'c.csv', name])`,
      shell("cat many/* > many.out"),
      shell("ls many > names.out"),
    );
    for (const turn of [TABLE + "77\n", OTHER]) {
      await run(code);
      const inputs = async (path: string) => (await record(path)).inputs.map(({ path }) => path).sort();
      assert.deepEqual(await Promise.all(["a.out", "b.out", "first.out", "2.out"].map(inputs)), [
        ["a.csv"],
        ["b.csv", "job.sh"],
        ["b.csv", "d.csv", "job.sh"],
        ["c.csv"],
      ]);
      await expect("current", "a.out", "b.out", "first.out", "2.out", "many.out", "names.out");
      for (const path of ["a.csv", "c.csv", `many/${turn.length}.csv`]) put(path, turn + turn.length);
      await expect("stale", "a.out", "2.out", "many.out", "names.out");
      await expect("current", "b.out");
    }
  });

  it("covers forks, pools that are used again, and compiled code", async () => {
    const names = ["pool", "spawned", "loky", "again", "libc"];
    const { run, put, expect, why, workspace } = await open({
      "reading.py": "def size(path): return len(open(path).read())\n",
      ...tables(...names),
    });
    await run("import ctypes, h5py, joblib, multiprocessing as mp, reading");
    await run(
      lines(
        "with h5py.File('inner.h5', 'w') as file: file['x'] = [1]",
        "with h5py.File('outer.h5', 'w') as file: file['x'] = h5py.ExternalLink('inner.h5', 'x')",
      ),
    );
    await run(
      lines(
        "paths = ['pool.csv']",
        "with mp.get_context('fork').Pool(2) as pool: save('pool.out', pool.map(reading.size, paths))",
        "with mp.get_context('spawn').Pool(1) as pool: save('spawned.out', pool.map(reading.size, ['spawned.csv']))",
        ...["loky", "again"].map(
          (name) =>
            `save('${name}.out', joblib.Parallel(2)(joblib.delayed(reading.size)('${name}.csv') for _ in 'ab'))`,
        ),
        "save('libc.out', ctypes.CDLL(None).open(b'libc.csv', 0) > 0)",
        "with h5py.File('outer.h5') as file: save('linked.out', file['x'][:])",
      ),
    );
    await expect("current", ...names.map((name) => `${name}.out`), "linked.out");
    for (const [index, name] of names.entries()) {
      await expect("current", ...names.slice(index).map((later) => `${later}.out`));
      put(`${name}.csv`);
      await expect("stale", `${name}.out`);
    }
    writeFileSync(join(workspace, "inner.h5"), "");
    assert.match(await why("linked.out"), /inner\.h5/);
  });

  it("does the same for R", async () => {
    const script = 'writeLines(unlist(lapply(list.files("data", full.names = TRUE), readLines)), "script.out")\n';
    const { r, put, expect } = await openMarked({ "job.R": script, ...tables("data/a", "tcl", "piped", "cluster") });
    await r(`system2(file.path(R.home("bin"), "Rscript"), "job.R")
      write.csv(read.csv(pipe("sort -r piped.csv")), "piped.out")
      writeLines(as.character(suppressWarnings(tcltk::.Tcl("read [open tcl.csv]"))), "tcl.out")
      cluster <- parallel::makeCluster(1)
      dput(parallel::parLapply(cluster, "cluster.csv", readLines), "cluster.out")
      parallel::stopCluster(cluster)`);
    const inputs = {
      "script.out": "data/b.csv",
      "piped.out": "piped.csv",
      "tcl.out": "tcl.csv",
      "cluster.out": "cluster.csv",
    };
    for (const [output, input] of Object.entries(inputs)) {
      await expect("current", output);
      put(input);
      await expect("stale", output);
    }
  });

  it("follows links, and files outside the workspace that the code names", async () => {
    const far = temporaryFolder(tables("named", "linked/t", "folder/t"));
    const { run, expect, why, workspace, remove } = await open({
      "named.sh": `cat ${far}/named.csv > named.out\n`,
      "folder.sh": `cd ${far}/folder && cat t.csv\n`,
      ...tables("one", "two"),
    });
    symlinkSync(join(far, "linked"), join(workspace, "data"));
    symlinkSync("one.csv", join(workspace, "latest.csv"));
    const commands = [
      "sh named.sh",
      "sh folder.sh > folder.out",
      "cat data/*.csv > linked.out",
      "cat lat*.csv > latest.out",
    ];
    await run(lines(IMPORTS, ...commands.map(shell)));
    await expect("current", "named.out", "linked.out", "latest.out");
    assert.match(await why("folder.out"), /names .*folder, which is outside the workspace/);
    for (const path of ["named.csv", "linked/t.csv"]) writeFileSync(join(far, path), OTHER);
    await expect("stale", "named.out", "linked.out");
    writeFileSync(join(workspace, "two.csv"), OTHER);
    remove("latest.csv");
    symlinkSync("two.csv", join(workspace, "latest.csv"));
    await expect("stale", "latest.out");
  });

  it("leaves out what Assay reads meanwhile, and only doubts what another program does", async () => {
    const { run, put, expect, why, workspace, provenance } = await open({
      "wait.py": lines(
        "import os, time",
        "open('started', 'w').close()",
        "while not os.access('go', os.F_OK): time.sleep(0.01)",
        "open('slow.out', 'w').write(open('mine.csv').read())",
      ),
      ...tables("mine", "hashed", "theirs"),
    });
    await run("save('earlier.out', open('hashed.csv').read())");
    put("hashed.csv");
    const running = run(lines(IMPORTS, python("wait.py")));
    await eventually(() => existsSync(join(workspace, "started")), "the script to start");
    assert.equal((await provenance.of("earlier.out"))?.state, "stale");
    readFileSync(join(workspace, "theirs.csv"));
    put("go");
    await running;
    put("hashed.csv", "a\n9\n");
    await expect("current", "slow.out");
    put("theirs.csv");
    await expect("unknown", "slow.out");
    assert.match(await why("slow.out"), /another program's may rest on theirs\.csv/);
    put("mine.csv");
    await expect("stale", "slow.out");
  });

  it("keeps the doubt, with its reason, where no watch can tell", async () => {
    const { run, put, expect, why, server } = await open({
      "fetch.py": lines(
        "import sys, urllib.request",
        "try: urllib.request.urlopen(sys.argv[1])",
        "except OSError: pass",
        "open('network.out', 'w').write('x')",
      ),
      "flood.py": lines(
        "import os, signal, sys",
        "os.kill(int(sys.argv[1]), signal.SIGSTOP)",
        "try:",
        "    for _ in range(int(open('/proc/sys/fs/inotify/max_queued_events').read())): open('a.csv').close()",
        "finally: os.kill(int(sys.argv[1]), signal.SIGCONT)",
        "open('flood.out', 'w').write('x')",
      ),
      ...tables("a", "edited", "log"),
    });
    await run(
      lines(
        IMPORTS,
        `subprocess.run([sys.executable, 'fetch.py', '${server.url}'])`,
        "subprocess.run([sys.executable, 'flood.py', str(os.getppid())])",
        shell("sed -i s/1/5/ edited.csv"),
        shell("stat -c %s a.csv > size.out"),
        "child = subprocess.Popen('read line', shell=True, stdin=subprocess.PIPE)",
        "save('left.out', child.pid > 0)",
      ),
    );
    await run("os.write(child.stdin.fileno(), b'\\n')");
    const reasons = {
      "network.out": /over the network/,
      "flood.out": /More happened .* than the system could report/,
      "edited.csv": /edited\.csv was read and then changed/,
      "size.out": /the size or the time of a file/,
      "left.out": /left a process running/,
    };
    await expect("unknown", ...Object.keys(reasons));
    for (const [path, reason] of Object.entries(reasons)) assert.match(await why(path), reason);

    await run("child.wait()\nsave('log.csv', open('a.csv').read())");
    await run(shell("echo more >> log.csv"));
    await expect("current", "log.csv");
    put("a.csv");
    await expect("stale", "log.csv");
  });

  it("refuses a workspace that has too many folders, or a network file system in it", async () => {
    const { print } = await openMarked(tables("a/t", "b/t", "c/t"));
    const refusal = (arrange: string) =>
      print(
        lines(
          "import os",
          "from unittest import mock",
          "from assay_worker.supervisor.watch import folders",
          `with ${arrange}:`,
          "    try: folders.Folders(os.getcwd()).watch_all()",
          "    except folders.UnwatchableError as error: print(error)",
        ),
      );
    const mounted = (type: string) =>
      `mock.patch('builtins.open', lambda *_: __import__('io').BytesIO(f'x / ext4\\ny {os.getcwd()}/b ${type}'.encode()))`;
    assert.match(
      await refusal("mock.patch.dict(folders.LIMITS, watchedFolders=3)"),
      /more folders than can be watched/,
    );
    assert.match(await refusal(mounted("nfs4")), /network file system/);
    assert.equal(await refusal(mounted("tmpfs")), "");
  });

  it("costs a plain cell nothing", async () => {
    const { run, print } = await open(tables("a"));
    const isWatching =
      "print(any('inotify' in os.path.realpath(entry) for entry in os.scandir(f'/proc/{os.getppid()}/fd')))";
    await run(lines(IMPORTS, "import pandas as pd", "pd.read_csv('a.csv').to_csv('b.csv')"));
    assert.equal(await print(isWatching), "False");
    assert.equal(await print(lines(shell("true"), isWatching)), "True");
  });
});
