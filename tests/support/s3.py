"""As much of S3 as s3fs uses for small files, on a loopback port and in memory."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

BUCKET = "vectors"
_TIME = "<LastModified>2026-01-01T00:00:00.000Z</LastModified>"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self):
        address = urlsplit(self.path)
        bucket, _, key = unquote(address.path).lstrip("/").partition("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        objects = self.server.objects
        if bucket != BUCKET:
            return self.refuse(404, "NoSuchBucket")
        if self.command == "POST":
            for element in ElementTree.fromstring(body).findall(".//{*}Key"):
                objects.pop(element.text, None)
            return self.reply(200, b"<DeleteResult/>")
        if not key:
            return self.reply(200, self.listing(parse_qs(address.query)))
        if self.command == "PUT":
            if self.server.is_read_only:
                return self.refuse(403, "AccessDenied")
            source = unquote(self.headers.get("x-amz-copy-source", "")).lstrip("/")
            objects[key] = objects[source.partition("/")[2]] if source else body
            return self.reply(200, b"<CopyObjectResult/>" if source else b"")
        if self.command == "DELETE":
            objects.pop(key, None)
            return self.reply(204, b"")
        if key not in objects:
            return self.refuse(404, "NoSuchKey")
        first, last = self.headers.get("Range", "bytes=0-")[6:].split("-")
        return self.reply(200, objects[key][int(first) : int(last) + 1 if last else None])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

    def listing(self, query):
        (prefix,), (delimiter,) = (query.get(name, [""]) for name in ("prefix", "delimiter"))
        entries = {}
        for key, data in sorted(self.server.objects.copy().items()):
            rest = key.removeprefix(prefix)
            if key.startswith(prefix) and delimiter and delimiter in rest:
                folder = escape(prefix + rest.partition(delimiter)[0] + delimiter)
                entries[folder] = f"<CommonPrefixes><Prefix>{folder}</Prefix></CommonPrefixes>"
            elif key.startswith(prefix):
                fields = f"<Key>{escape(key)}</Key><Size>{len(data)}</Size>{_TIME}"
                entries[key] = f"<Contents>{fields}</Contents>"
        listed = f"<KeyCount>{len(entries)}</KeyCount>{''.join(entries.values())}"
        return f"<ListBucketResult>{listed}</ListBucketResult>".encode()

    def refuse(self, status, code):
        self.reply(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.md5(body).hexdigest()}"')
        self.send_header("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)


@contextmanager
def serving(patch, nowhere):
    """Every setting is explicit, so that no client looks for a real host or for credentials."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.objects, server.is_read_only = {}, False
        address = f"http://127.0.0.1:{server.server_port}"
        for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in {
            "AWS_ENDPOINT_URL": address,
            "AWS_ENDPOINT_URL_S3": address,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": str(nowhere),
            "AWS_SHARED_CREDENTIALS_FILE": str(nowhere),
            "AWS_REQUEST_CHECKSUM_CALCULATION": "when_required",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
