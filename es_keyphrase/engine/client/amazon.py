"""Signing requests for Amazon OpenSearch Service, with botocore's Signature Version 4."""

from typing import Any

from elastic_transport import HttpHeaders, Urllib3HttpNode

from ...core.errors import SettingsError


def signing_node(region: str) -> type[Urllib3HttpNode]:
    """Return a node class that signs each request with the credentials that AWS's tools use."""
    try:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.exceptions import BotoCoreError, ClientError
        from botocore.session import Session
    except ImportError:
        raise SettingsError(
            "Signing requests for Amazon needs the `aws` extra. In the project's folder, run: "
            'pip install ".[aws]"'
        ) from None
    session = Session()

    def signer() -> Any:
        """Use the credentials as they are now: temporary ones are renewed during a long job."""
        try:
            if credentials := session.get_credentials():
                return SigV4Auth(credentials.get_frozen_credentials(), "es", region)
            cause = "none were found"
        except (BotoCoreError, ClientError) as error:
            cause = type(error).__name__
        raise SettingsError(
            f"No AWS credentials can be used ({cause}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, or log in again."
        )

    class SigningNode(Urllib3HttpNode):
        def perform_request(
            self,
            method: str,
            target: str,
            body: bytes | None = None,
            headers: HttpHeaders | None = None,
            request_timeout: Any = None,
        ) -> Any:
            request = AWSRequest(method, self.base_url + target, data=body)
            signer().add_auth(request)
            signed = HttpHeaders({**(headers or {}), **request.headers})
            return super().perform_request(method, target, body, signed, request_timeout)

    signer()  # missing credentials are reported by `connect`
    return SigningNode
