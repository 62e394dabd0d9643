wg_component(lint wg_inspect wg_lint_code PkgConfig::ZIP)
