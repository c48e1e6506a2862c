// The prompt for the server's token.

import { html } from "../html.js";
import { hasToken, keepToken } from "../state/api.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { Card } from "./lists.js";

export function SignIn() {
  const field = useRef();
  useLayoutEffect(() => field.current.focus(), []);

  function submit(event) {
    event.preventDefault();
    keepToken(field.current.value);
  }

  return html`<form class="narrow" onSubmit=${submit}>
    <${Card} title="This server needs its token"
      note="Open the link that the server printed when it started, or ask whoever runs it for the token.">
      ${hasToken() && html`<p class="problem" role="alert">
        The server does not accept that token. It may have been mistyped, or the server may have a new one.
      </p>`}
      <label for="token">Token</label>
      <div class="row">
        <input id="token" ref=${field} type="password" autocomplete="off" required />
        <button class="primary">Continue</button>
      </div>
    <//>
  </form>`;
}
