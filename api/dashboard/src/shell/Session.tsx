import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { api, body, unauthorized } from "../api/client";
import { useAction } from "../api/queries";
import { Field } from "../ui/Form";
import { Heading, Loaded } from "../ui/Page";

const useSession = () =>
  useQuery({
    queryKey: ["session"],
    staleTime: Infinity,
    refetchInterval: ({ state }) => !!state.error && 2000,
    queryFn: () => body(api.GET("/api/session")),
  });

export const useTokenRequired = () => useSession().data?.required ?? false;

/** Shows its children, or asks for the server's token first. The page keeps no copy of that. */
export function Session({ children }: { children: ReactNode }) {
  const session = useSession();
  const { refetch } = session;
  useEffect(() => {
    const check = () => void refetch({ cancelRefetch: false });
    unauthorized.addEventListener("change", check);
    return () => unauthorized.removeEventListener("change", check);
  }, [refetch]);
  return <Loaded query={session}>{({ authenticated }) => (authenticated ? children : <SignIn />)}</Loaded>;
}

function SignIn() {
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
      <Field label="Token" hint="The value of ASSAY_TOKEN on the server." error={signIn.error?.message}>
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
