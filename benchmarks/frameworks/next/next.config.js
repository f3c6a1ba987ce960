export default { trailingSlash: true, experimental: { cpus: 1 } };
