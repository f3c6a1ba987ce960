INHERIT: plain.yml
site_dir: site
theme:
  features: [navigation.instant, navigation.footer, navigation.top, content.code.copy]
