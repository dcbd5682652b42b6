"""A stand-in for the Hugging Face Hub on loopback: enough of its API for the real client to push and download."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

WRITE_TOKEN, READ_TOKEN = "hf_may_write", "hf_may_read"


@dataclass
class Repo:
    private: bool
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(f"{id(self)} {self.commits}".encode()).hexdigest()

    def entry(self, path):
        content = self.files[path]
        return {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}


class Hub(ThreadingHTTPServer):
    """`repos` maps (type, id) to a repository. `plain` maps a path to bytes that anyone may fetch."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.blobs, self.plain, self.refuse_commits = {}, {}, {}, False
        #: Maps a part of a path to the arguments of `reply` with which such requests are refused.
        self.refusals = {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, content=b"", status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def serve(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        for content, status, headers in (refusal for part, refusal in hub.refusals.items() if part in path):
            return self.reply(content, status, Content_Type="application/json", **headers)
        if path in hub.plain:
            return self.reply(hub.plain[path])
        if path == "/api/validate-yaml":
            return self.reply({})
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = self.body
            return self.reply()
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        found = re.fullmatch(r"(?:/api)?(?:/(model|dataset|space)s)?/([^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)/?(.*))?", path)
        kind, name, action, rest = found.groups() if found else [None] * 4
        repo = hub.repos.get((kind or "model", name))
        if repo is None or (repo.private and self.token not in (WRITE_TOKEN, READ_TOKEN)):
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        if (action in ("preupload", "commit", "info") or rest == "write") and self.token != WRITE_TOKEN:
            return self.reply({"error": "This token cannot write"}, 403)
        return getattr(self, "on_" + (action or "revision").replace("-", "_"))(repo, name, rest)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def create(self, request):
        if self.token != WRITE_TOKEN:
            return self.reply({"error": "This token cannot write"}, 403 if self.token == READ_TOKEN else 401)
        kind, name = request.get("type", "model"), f"{request['organization'] or 'me'}/{request['name']}"
        status = 409 if (kind, name) in self.server.repos else 200
        self.server.repos.setdefault((kind, name), Repo(request.get("visibility") == "private"))
        return self.reply({"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"}, status)

    def on_auth_check(self, repo, name, rest):
        self.reply()

    def on_revision(self, repo, name, rest):
        siblings = [{"rfilename": path} for path in repo.files]
        self.reply({"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings})

    def on_tree(self, repo, name, rest):
        if "/" in rest.strip("/"):
            return self.reply({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound")
        return self.reply([repo.entry(path) for path in repo.files])

    def on_paths_info(self, repo, name, rest):
        self.reply([repo.entry(path) for path in parse_qs(self.body.decode())["paths"] if path in repo.files])

    def on_resolve(self, repo, name, rest):
        path = rest.partition("/")[2]
        if path not in repo.files:
            return self.reply(b"", 404, X_Error_Code="EntryNotFound", X_Repo_Commit=repo.sha)
        return self.reply(repo.files[path], ETag=f'"{repo.entry(path)["oid"]}"', X_Repo_Commit=repo.sha)

    def on_preupload(self, repo, name, rest):
        files = json.loads(self.body)["files"]
        mode = {file["path"]: "lfs" if file["size"] > 20_000 else "regular" for file in files}
        self.reply({"files": [{"path": path, "uploadMode": mode[path], "shouldIgnore": False} for path in mode]})

    def on_info(self, repo, name, rest):
        objects = json.loads(self.body)["objects"]
        for item in objects:
            item["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{item['oid']}"}}
        self.reply({"transfer": "basic", "objects": objects})

    def on_commit(self, repo, name, rest):
        if self.server.refuse_commits:
            return self.reply({"error": "Storage quota exceeded"}, 403)
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                repo.files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                repo.files[value["path"]] = self.server.blobs[value["oid"]]
            elif line["key"] == "deletedFile":
                del repo.files[value["path"]]
        repo.commits += 1
        return self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{repo.sha}", "commitOid": repo.sha})
