import { call, describeError } from "../../host.ts";
import { TextInput } from "../parts/Field.tsx";
import { useCatalog } from "../parts/useCatalog.ts";

async function modelNames() {
  const { models, aliases } = await call("model/list", {});
  return [...new Set([...models.map((row) => row.model), ...Object.keys(aliases), "inherit"])];
}

/** Free text with suggestions, because a provider also serves models that the profile doesn't list. */
export function ModelInput(props: { value: string; placeholder: string; onChange: (model: string) => void }) {
  const { data, error } = useCatalog(modelNames);
  const help = error === undefined ? "provider/id, an alias, or inherit." : `No suggestions: ${describeError(error)}`;
  return <TextInput label="Model" help={help} mono suggestions={data ?? []} {...props} />;
}
