import { Component, type ReactNode } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { CampaignPage } from "../campaigns/CampaignPage";
import { CampaignsPage } from "../campaigns/CampaignsPage";
import { ComparePage } from "../compare/ComparePage";
import { DiffsPage } from "../compare/DiffsPage";
import { RunPage } from "../runs/RunPage";
import { RunsPage } from "../runs/RunsPage";
import { SettingsPage } from "../settings/SettingsPage";
import { TrialPage } from "../trial/TrialPage";
import { Failure, Heading, Tabs } from "../ui/Page";
import { Wizard } from "../wizard/Wizard";
import { Session, SignOut } from "./Session";
import { Shortcuts } from "./Shortcuts";
import { Theme } from "./Theme";

const SECTIONS = [
  { id: "runs", label: "Runs", href: "/" },
  { id: "campaigns", label: "Campaigns", href: "/campaigns" },
  { id: "compare", label: "Compare", href: "/compare" },
  { id: "settings", label: "Settings", href: "/settings" },
];

export function App() {
  const [path] = useLocation();
  const first = path.split("/")[1] ?? "";
  return (
    <>
      <header className="top">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <Link className="brand" href="/">
          <img src="/favicon.svg" alt="" width={22} height={22} />
          Assay
        </Link>
        <Tabs label="Sections" tabs={SECTIONS} current={["", "trials"].includes(first) ? "runs" : first} />
        <div className="row tight">
          <Shortcuts />
          <Theme />
          <SignOut />
          <Link className="button primary" href="/new">
            New run
          </Link>
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        <Contained at={path}>
          <Session>
            <Switch>
              <Route path="/" component={RunsPage} />
              <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
              <Route path="/trials/:id/:tab?">{({ id, tab }) => <TrialPage key={id} id={id} tab={tab} />}</Route>
              <Route path="/new/:step?">{({ step }) => <Wizard step={step} />}</Route>
              <Route path="/campaigns" component={CampaignsPage} />
              <Route path="/campaigns/:id">{({ id }) => <CampaignPage key={id} id={id} />}</Route>
              <Route path="/compare" component={ComparePage} />
              <Route path="/compare/diffs" component={DiffsPage} />
              <Route path="/settings/:section?/:id?">
                {({ section, id }) => <SettingsPage section={section} id={id} />}
              </Route>
              <Route>
                <Heading title="There is no such page" crumbs={[["Runs", "/"]]} />
              </Route>
            </Switch>
          </Session>
        </Contained>
      </main>
    </>
  );
}

/** Keeps a page that cannot be drawn from taking the navigation with it. */
class Contained extends Component<{ at: string; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate(before: { at: string }) {
    if (before.at !== this.props.at && this.state.error) this.setState({ error: undefined });
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <>
        <Heading title="This page could not be shown">
          <button onClick={() => location.reload()}>Reload</button>
        </Heading>
        <Failure error={this.state.error} />
      </>
    );
  }
}
