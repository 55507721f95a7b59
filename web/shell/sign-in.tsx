import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { switchSession, useSession } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Endpoints } from "../api/types.ts";
import logo from "../logo.svg";
import { TextField } from "../parts/controls.tsx";
import { textOf } from "../parts/dialog.tsx";
import { Refusal } from "../parts/feedback.tsx";
import { navigate, useAddress, useTitle } from "../parts/router.tsx";

export function SignIn(): ReactNode {
  useTitle("Sign in");
  const { path, hash } = useAddress();
  const signedIn = useSession().data?.user != null;
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: Endpoints["POST /ui/session"]["body"]) => request("POST /ui/session", { body }),
    onSuccess(session) {
      switchSession(session);
      if (path[0] === "sign-in") navigate("./", { replace: true });
    },
    // A link that has been used is no trouble to the one who used it.
    onError(_, body) {
      if (signedIn && "link" in body) navigate("./", { replace: true });
    },
  });
  const link = new URLSearchParams(hash.slice(1)).get("token");
  useEffect(() => {
    if (link === null) return;
    navigate("sign-in", { replace: true });
    mutate({ link });
  }, [link, mutate]);
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          mutate({ username: textOf(form, "username").trim(), password: textOf(form, "password") });
        }}
      >
        <img src={logo} alt="" width={36} height={36} />
        <h1>Sign in to Millrace</h1>
        <TextField label="Username" name="username" autoComplete="username" autoCapitalize="none" required autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
        <Refusal error={error} />
        <button type="submit" className="button primary" disabled={isPending}>
          Sign in
        </button>
      </form>
      <p className="muted">
        No account yet? Open the link that <code>millrace start</code> printed, or make one with{" "}
        <code>millrace users create</code>.
      </p>
    </main>
  );
}
