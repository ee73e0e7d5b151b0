// Where credentials are kept, in files and in variables.
import { delimiter, join, resolve } from "node:path";
import { expandTilde } from "../../base/paths";

const IN_HOME = [
  ...[".ssh", ".gnupg", ".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".npmrc", ".pypirc", ".Xauthority"],
  ...[".aws", ".azure", ".oci", ".kube", ".docker", ".boto", ".s3cfg", ".databrickscfg", ".snowflake", ".snowsql"],
  ...[".kaggle", ".terraform.d", ".vault-token", ".password-store", ".modal.toml", ".e2b", ".prime"],
  ...[".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".bash_history", ".zsh_history"],
  // Where people export their keys.
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".Renviron"],
  // The editor keeps Assay's keys with the system, or in its own data.
  ...["Library/Keychains", ".local/share/keyrings", ".local/share/kwalletd", ".local/share/code-server/User"],
  ...[".vscode-server/data", ".mozilla"],
];
const IN_SETTINGS = [
  ...["gcloud", "gh", "doctl", "rclone", "daytona", "containers/auth.json", "fish", "code-server"],
  ...["Code", "Code - Insiders", "VSCodium", "Cursor", "google-chrome", "chromium", "Google/Chrome", "Firefox"],
];
const POINTERS = [
  ...["AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_CONFIG_DIR"],
  ...["AZURE_FEDERATED_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG", "KUBECONFIG", "DOCKER_CONFIG"],
];

const OF_A_CLOUD = /^(AWS|AZURE|ARM|GCP|GCLOUD|CLOUDSDK|OCI|DATABRICKS|SNOWFLAKE|VAULT)_/;
const HARMLESS = /_(REGION|CA_BUNDLE)$/;
const SECRET_WORD = /(^|_)(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)|CREDENTIALS?|(API|ACCESS|PRIVATE)_?KEY)(_|$)|_KEY$/;
const OTHERS = ["SSH_AUTH_SOCK", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "PGPASSWORD", "MYSQL_PWD", ...POINTERS];

type Variables = Record<string, string | undefined>;

/** They need not exist. */
export function credentialPaths(home: string, variables: Variables): string[] {
  const settings = [join(home, ".config"), join(home, "Library", "Application Support"), variables.XDG_CONFIG_HOME];
  return [
    ...IN_HOME.map((name) => join(home, name)),
    ...settings.flatMap((folder) => (folder ? IN_SETTINGS.map((name) => join(folder, name)) : [])),
  ];
}

/** The key files that these variables name, for a program that runs in `cwd`. */
export function pointedAt(variables: Variables, cwd: string): string[] {
  const paths = POINTERS.flatMap((name) => variables[name]?.split(delimiter) ?? []);
  return paths.map((path) => resolve(cwd, expandTilde(path)));
}

export function isCredential(name: string): boolean {
  const upper = name.toUpperCase();
  return (OF_A_CLOUD.test(upper) && !HARMLESS.test(upper)) || SECRET_WORD.test(upper) || OTHERS.includes(upper);
}

export function withoutCredentials(variables: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !isCredential(name)));
}
