from crowdspan.cli.app import main

main()
