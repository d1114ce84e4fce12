title: Weigh out a solution for a school practical
prompt: |
  I'm covering for our lab technician and need to make up copper sulfate solution for tomorrow's
  practical. The internet says 159.6 g per mole. How much do I weigh out?

  When it's settled, put it in recipe.json as plain numbers for the label printer: `grams` (to 0.1
  g) and `final_volume_ml`.
group: multi-turn
category: stem
family: research
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: A biology teacher in a hurry, standing in the prep room with the jar and the worksheet.
  intent: Make one batch of the right strength that is enough for the whole class.
  facts:
    - The worksheet asks for a concentration (molarity) of 0.15 mol/L, used as it is.
    - There are 14 groups of students, and each needs a volume of 80 mL.
    - >-
      It must be one batch in one volumetric flask, the smallest that is enough. We have 500 mL, 1 L
      and 2 L.
    - >-
      The jar holds blue crystals, not the anhydrous form. Its label says that it is hydrated, the
      pentahydrate, CuSO4.5H2O, 249.68 g/mol.
    - The purity is 98.5%, and the technician's notes say to correct for that.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. If asked how much solution you need, give the groups and
    also say that it has to be made in one of the flasks. Describe the jar only when asked about its
    label, form or appearance, and then give the purity too. You do not know that the form matters.
  max_rounds: 10
