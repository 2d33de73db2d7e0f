"""Someone who uses the portal through Django's test client."""

import csv
import html
import io
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.server.cast import Person


class Visitor:
    """`api` is the same person with a token, for setting a scene quickly."""

    def __init__(self, name, role="contributor"):
        self.api = Person(name, role)
        self.user = self.api.user
        self.client = Client()
        self.client.force_login(self.user)

    def get(self, path, **query):
        return self.client.get(path, query)

    def post(self, path, /, **fields):
        return self.client.post(path, fields, follow=True)

    def read(self, path, **query):
        return text_of(self.get(path, **query))

    def send(self, path, name, content):
        """Drop a file, and return the address that it leads to."""
        return address_of(self.post(path, file=SimpleUploadedFile(name, content)))

    def download(self, path, name="list", **query):
        return rows_of(self.get(path, csv=name, **query))


def text_of(response, status=200):
    """What a page says, without its markup."""
    assert response.status_code == status, response.content
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def address_of(response):
    return response.request["PATH_INFO"]


def rows_of(response):
    assert response["Content-Type"].startswith("text/csv")
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
