const SECRET_FOLDER = /^\.(ssh|gnupg|aws|azure|kube|docker|kaggle)$|^gcloud$/;
const SECRET_FILES = [
  /^\.env(rc)?$|^\.env[.-]|\.env$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?$/,
  /^[._](netrc|npmrc|pypirc|pgpass|git-credentials|renviron|my\.cnf|s3cfg|boto|databrickscfg|httr-oauth)$/,
  /^(credentials|secrets?|kaggle|client_secret.*)\.(json|toml|ya?ml)$/,
];
const TEMPLATE = /^\.env\.(example|sample|template)$/;

/** Whether a path, relative to the folder that the user opened or added, is one where keys are kept. */
export function isSecretPath(path: string): boolean {
  // Windows ignores a stream name and trailing dots and spaces.
  const names = path.split(/[/\\]/).map((name) => name.toLowerCase().replace(/:.*|[. ]+$/, ""));
  const last = names.at(-1) ?? "";
  if (names.some((name) => SECRET_FOLDER.test(name))) return true;
  return !TEMPLATE.test(last) && SECRET_FILES.some((pattern) => pattern.test(last));
}

/** A key file under any name, a cloud service account's JSON included. */
export function holdsPrivateKey(start: string): boolean {
  return /(^|"private_key": ?")-----BEGIN [A-Z ]{0,20}PRIVATE KEY/m.test(start);
}
