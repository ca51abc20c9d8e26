import { Empty, Heading, Tabs } from "../ui/Page";
import { Benchmarks } from "./Benchmarks";
import { Plugins, Providers } from "./Catalog";
import { Defaults } from "./Defaults";
import { Services } from "./Services";

const SECTIONS = [
  { id: "benchmarks", label: "Benchmarks", View: Benchmarks },
  { id: "services", label: "Services", View: Services },
  { id: "plugins", label: "Plugins", View: Plugins },
  { id: "providers", label: "Providers", View: Providers },
  { id: "defaults", label: "Defaults", View: Defaults },
];

export function SettingsPage({ section = "benchmarks", id }: { section?: string; id?: string }) {
  const View = SECTIONS.find((s) => s.id === section)?.View;
  return (
    <>
      <Heading title="Settings" />
      <Tabs label="Settings" current={section} tabs={SECTIONS.map((s) => ({ ...s, href: `/settings/${s.id}` }))} />
      {View ? <View id={id} /> : <Empty>There is no such section.</Empty>}
    </>
  );
}
