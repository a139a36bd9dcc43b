export default { typescript: { ignoreBuildErrors: true }, experimental: { cpus: 1 } };
