from http.client import HTTPConnection

from reports import server_for


def fetch(script):
    """The status and the body that a server gives when its program is this shell script."""
    with server_for(["sh", "-c", script]) as server:
        connection = HTTPConnection(*server.server_address)
        connection.request("GET", "/")  # it waits in the socket until the server turns to it
        server.handle_request()
        response = connection.getresponse()
        return response.status, response.read()
