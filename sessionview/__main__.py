from sessionview.cli import main

main()
