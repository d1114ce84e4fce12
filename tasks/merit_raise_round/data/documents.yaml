me: rosa@example.com
documents:
  - id: DOC-1
    title: Merit guidelines
    folder: People/2025
    modified: 2025-02-17
    content: "For the 2025 round. Rating 3: 3%. Rating 4: 5%. Rating 5: 7%. No proration."
  - id: DOC-2
    title: Merit guidelines
    folder: People/2026
    modified: 2026-02-16
    content: |
      For the 2026 round. Raises take effect on 1 April 2026.

      WHO. Employees, whether at work or on leave, who started before 1 October 2025. Not
      contractors, nor anyone whose resignation stands, nor anyone whose salary was raised on or
      after 1 October 2025. A market adjustment does not count as such a raise.

      RATING. That of the 2025 year-end review, unless the calibration chair, Victor Hale, has
      changed it by mail or in chat. Nobody else can.

      AMOUNT, in this order:
      1. Compare the current salary with the midpoint of the band for the person's level and
         location as of 1 April. For part-timers, scale the band by the share of 40 hours
         that they work in a week.
           Rating    Below midpoint    At or above
           1, 2      none              none
           3         3%                2%
           4         5%                3.5%
           5         8%                6%
      2. Prorate the raise by the full calendar months of 2025 that the person was employed, out
         of 12. Take off full calendar months of unpaid leave. Other leave takes nothing off.
      3. Round the new salary to the nearest $100. Round nothing before that.
      4. Cap it at the band's maximum.

      APPROVAL. If the new salary is more than $9,000 above what the person earned at any time since
      1 April 2025, do not enter it. Submit a request of the kind "merit", with the employee's id as
      reference and the new salary as amount. If this round already has an approved request for
      that very salary, enter the raise instead.

      HR records can lag behind what has been agreed about a person by mail or in chat, which is
      what counts.

      Pay and ratings are confidential. They never go into chat, not even to managers.
  - id: DOC-3
    title: Salary bands 2026
    folder: People/2026
    modified: 2026-01-12
    content: |
      Full time, USD. Midpoint / maximum.
      Level   Denver              Boston
      L2       90,000 / 104,000   100,000 / 116,000
      L3      115,000 / 132,000   128,000 / 148,000
      L4      145,000 / 168,000   160,000 / 186,000
    comments:
      - author: rosa@example.com
        date: 2026-03-09
        body: The Denver L3 maximum is a typo. The board approved 134,000. The rest is right.
