import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer


def server_for(command):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            done = subprocess.run(command, capture_output=True)
            if done.returncode > 0:
                self.send_response(502)
                self.end_headers()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(done.stdout)

    return HTTPServer(("127.0.0.1", 0), Handler)
