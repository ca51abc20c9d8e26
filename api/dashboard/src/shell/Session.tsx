import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { api, body, unauthorized } from "../api/client";
import { useAction } from "../api/queries";
import { Field } from "../ui/Form";
import { Heading, Loaded } from "../ui/Page";

/** Takes the code of the link that `assay serve` printed out of the address. */
function takeCode() {
  const code = /^#code=(\w+)$/.exec(location.hash)?.[1];
  if (code) history.replaceState(history.state, "", location.pathname + location.search);
  return code;
}

async function readSession() {
  const code = takeCode();
  const session = await body(api.GET("/api/session"));
  if (!code) return { ...session, linkRefused: false };
  // Also if signed in already, so that the code is spent.
  return body(api.POST("/api/session", { body: { token: code } })).then(
    (signedIn) => ({ ...signedIn, linkRefused: false }),
    () => ({ ...session, linkRefused: true }),
  );
}

const useSession = () =>
  useQuery({
    queryKey: ["session"],
    staleTime: Infinity,
    refetchInterval: ({ state }) => !!state.error && 2000,
    queryFn: readSession,
  });

/** Shows its children, or asks for the server's token first. The page keeps no copy of that. */
export function Session({ children }: { children: ReactNode }) {
  const session = useSession();
  const { refetch } = session;
  useEffect(() => {
    const check = () => void refetch({ cancelRefetch: false });
    unauthorized.addEventListener("change", check);
    // A link that is opened in a tab of this page does not load it again.
    addEventListener("hashchange", check);
    return () => {
      unauthorized.removeEventListener("change", check);
      removeEventListener("hashchange", check);
    };
  }, [refetch]);
  return (
    <Loaded query={session}>
      {({ authenticated, linkRefused }) => (authenticated ? children : <SignIn linkRefused={linkRefused} />)}
    </Loaded>
  );
}

function SignIn({ linkRefused }: { linkRefused: boolean }) {
  const [token, setToken] = useState("");
  const signIn = useAction(() => api.POST("/api/session", { body: { token: token.trim() } }));
  return (
    <form
      className="card welcome stack"
      onSubmit={(e) => {
        e.preventDefault();
        signIn.mutate();
      }}
    >
      <Heading title="Sign in" />
      {linkRefused && <p className="notice">That link has been used, or has run out.</p>}
      <Field
        label="Token"
        hint={
          <>
            On the server, <code>assay token</code> prints it.
          </>
        }
        error={signIn.error?.message}
      >
        {(control) => (
          <input
            {...control}
            type="password"
            autoComplete="current-password"
            autoFocus
            required
            value={token}
            onChange={(e) => setToken(e.target.value)}
          />
        )}
      </Field>
      <div className="row end">
        <button className="primary" disabled={signIn.isPending}>
          Sign in
        </button>
      </div>
    </form>
  );
}

export function SignOut() {
  const session = useSession().data;
  // Loading the page again forgets all that it has read. useAction would first read it anew, without a session.
  const signOut = useMutation({ mutationFn: () => api.DELETE("/api/session"), onSuccess: () => location.reload() });
  return (
    session?.required &&
    session.authenticated && (
      <button className="quiet" onClick={() => signOut.mutate()}>
        Sign out
      </button>
    )
  );
}
