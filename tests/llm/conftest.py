import json
import os
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from rxvigil.pipes import sentence_factories  # noqa: F401
from rxvigil.pipes.llm import client

MODEL = "smollm2-135m"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.requests.append((self.path, body))
        reply = self.server.replies[self.path.rpartition("/")[2]]
        reply = reply(body) if callable(reply) else reply
        if reply is None:  # hangs up without a word
            return
        status, content, *headers = reply if isinstance(reply, tuple) else (200, reply)
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for header in [("Content-Length", str(len(data))), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class MockOllama(ThreadingHTTPServer):
    """Each of `replies` is a body, a tuple of status, body and headers, or a function of the request that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.replies = {"version": {"version": "0.24.0"}, "show": {"details": {"format": "gguf"}}}
        self.answer(lambda instructions, sentence: "heart failure" in instructions and "edema" in sentence)

    @staticmethod
    def says(answer, **changes):
        content = json.dumps({"answer": answer, "reason": "Because."})
        return {"message": {"role": "assistant", "content": content}, "done": True, "done_reason": "stop", **changes}

    def answer(self, decide):
        """`decide(instructions, sentence)` gives True, False, or a whole reply."""

        def chat(body):
            decision = decide(*(message["content"] for message in body["messages"]))
            return self.says("yes" if decision else "no") if isinstance(decision, bool) else decision

        self.replies["chat"] = chat

    @property
    def chats(self):
        return [body for path, body in self.requests if path.endswith("/chat")]


@pytest.fixture
def make_mock(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)
    servers = []

    def make():
        servers.append(MockOllama())
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield make
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def mock(make_mock):
    return make_mock()


@pytest.fixture(scope="session")
def ollama(root, tmp_path_factory):
    """The settings that reach a real Ollama on loopback. Its model is made once, and kept in .ollama/models."""
    program = shutil.which("ollama", path=root / ".ollama/env/bin") or shutil.which("ollama")
    if not program:
        stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        stop("Ollama is not installed: run scripts/install_ollama.sh")
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(root / ".ollama/models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen([program, "serve"], env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while f"Listening on {address}" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"Ollama did not start:\n{log.read_text()}")
            time.sleep(0.1)
        if httpx.post(f"http://{address}/api/show", json={"model": MODEL}, trust_env=False, timeout=120).is_error:
            create_model(root, home, program, environment)
        yield {"host": f"http://{address}", "model": MODEL, "timeout": 300}
    finally:
        server.terminate()
        server.wait()


def create_model(root, folder, program, environment):
    from huggingface_hub import hf_hub_download

    weights = folder / "assets/smollm2"
    weights.mkdir(parents=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name), weights / name)
    (folder / "configs").mkdir()
    modelfile = shutil.copy(root / "configs/smollm2.Modelfile", folder / "configs")
    subprocess.run([program, "create", MODEL, "--quantize", "q8_0", "--file", modelfile], env=environment, check=True)
    shutil.rmtree(weights)
