"""An owner with a passkey, in Chromium's virtual authenticator."""


class Authenticator:
    def __init__(self, page):
        self._session = page.context.new_cdp_session(page)
        self._session.send("WebAuthn.enable")
        self._id = None
        self.replace()

    def replace(self):
        """Swaps it for one that holds nothing, as on another device."""
        if self._id:
            self._session.send("WebAuthn.removeVirtualAuthenticator", self._id)
        options = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True}
        options |= {"hasUserVerification": True, "isUserVerified": True}
        self._id = self._session.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def skip_verification(self):
        """Makes it sign without saying that it verified the user."""
        self._session.send("WebAuthn.setResponseOverrideBits", self._id | {"isBadUV": True})

    def refuse(self):
        self._session.send("WebAuthn.setUserVerified", self._id | {"isUserVerified": False})


def enrol(page, gateway, origin=None):
    """Signs in by link and adds a passkey. From then on, links no longer prove presence at that gateway."""
    authenticator = Authenticator(page)
    page.goto(gateway.store.sign_in.new_link(origin or gateway.url))
    page.get_by_role("button", name="Add a passkey").click()
    page.wait_for_url("**/devices")
    return authenticator
