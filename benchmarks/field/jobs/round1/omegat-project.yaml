window: OmegaT
steps:
  - {menu: Project > New, expect: {window: Create a New Project}}
  - {type: "{home}/brochure", into: Folder name}
  - {click: Save, expect: {window: Create New Project}}
  - {type: DE-DE, into: Translated Files Language}
  - {check: Enable Sentence-level Segmenting, to: false}
  - {click: OK, expect: {file: brochure/omegat.project}}
