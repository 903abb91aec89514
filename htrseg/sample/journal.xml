<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15/pagecontent.xsd">
  <Metadata>
    <Creator>htrseg</Creator>
    <Created>2027-01-02T10:19:00+00:00</Created>
    <LastChange>2027-01-02T10:19:00+00:00</LastChange>
  </Metadata>
  <Page imageFilename="journal.jpg" imageWidth="1400" imageHeight="900">
    <ReadingOrder>
      <OrderedGroup id="order1">
        <RegionRefIndexed index="0" regionRef="r1"/>
        <RegionRefIndexed index="1" regionRef="r2"/>
        <RegionRefIndexed index="2" regionRef="r3"/>
        <RegionRefIndexed index="3" regionRef="r4"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1" custom="readingOrder {index:0;}">
      <Coords points="340,87 1087,87 1087,170 340,170"/>
      <TextLine id="l1" custom="readingOrder {index:0;}">
        <Coords points="340,110 447,111 553,110 660,107 767,102 873,97 980,92 1087,87 1087,147 980,151 873,157 767,162 660,166 553,169 447,170 340,169"/>
        <Baseline points="340,153 447,154 553,153 660,150 767,146 873,140 980,135 1087,131"/>
        <Word id="w1">
          <Coords points="340,110 485,111 485,170 340,169"/>
          <TextEquiv>
            <Unicode>Journal</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w2">
          <Coords points="506,110 543,110 543,169 506,170"/>
          <TextEquiv>
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w3">
          <Coords points="564,109 624,108 624,167 564,169"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w4">
          <Coords points="645,107 797,101 797,160 645,167"/>
          <TextEquiv>
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w5">
          <Coords points="819,100 959,93 959,152 819,159"/>
          <TextEquiv>
            <Unicode>master,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w6">
          <Coords points="980,92 1087,87 1087,147 980,151"/>
          <TextEquiv>
            <Unicode>1832</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>Journal of the harbour master, 1832</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r2" custom="readingOrder {index:1;}">
      <Coords points="190,266 698,266 698,748 190,748"/>
      <TextLine id="l2" custom="readingOrder {index:0;}">
        <Coords points="190,267 263,269 335,271 408,272 480,272 553,271 625,269 698,266 698,310 625,313 553,315 480,316 408,316 335,315 263,313 190,311"/>
        <Baseline points="190,299 263,301 335,303 408,304 480,304 553,303 625,301 698,298"/>
        <Word id="w7">
          <Coords points="190,267 234,268 234,312 190,311"/>
          <TextEquiv>
            <Unicode>On</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w8">
          <Coords points="250,269 364,271 364,315 250,313"/>
          <TextEquiv>
            <Unicode>Monday</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w9">
          <Coords points="380,272 424,272 424,316 380,316"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w10">
          <Coords points="440,272 512,272 512,316 440,316"/>
          <TextEquiv>
            <Unicode>wind</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w11">
          <Coords points="528,271 598,270 598,314 528,315"/>
          <TextEquiv>
            <Unicode>came</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w12">
          <Coords points="614,269 698,266 698,310 614,313"/>
          <TextEquiv>
            <Unicode>round</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>On Monday the wind came round</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l3" custom="readingOrder {index:1;}">
        <Coords points="190,339 261,341 332,343 404,344 475,344 546,343 617,341 688,339 688,383 617,385 546,387 475,388 404,388 332,387 261,385 190,383"/>
        <Baseline points="190,371 261,373 332,375 404,376 475,376 546,375 617,373 688,371"/>
        <Word id="w13">
          <Coords points="190,339 216,340 216,384 190,383"/>
          <TextEquiv>
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w14">
          <Coords points="232,340 276,342 276,386 232,384"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w15">
          <Coords points="292,342 379,344 379,388 292,386"/>
          <TextEquiv>
            <Unicode>north,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w16">
          <Coords points="395,344 450,344 450,388 395,388"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w17">
          <Coords points="466,344 538,343 538,387 466,388"/>
          <TextEquiv>
            <Unicode>three</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w18">
          <Coords points="554,343 626,341 626,385 554,387"/>
          <TextEquiv>
            <Unicode>ships</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w19">
          <Coords points="642,341 688,339 688,383 642,385"/>
          <TextEquiv>
            <Unicode>left</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>to the north, and three ships left</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l4" custom="readingOrder {index:2;}">
        <Coords points="190,411 261,413 333,415 404,416 475,416 547,415 618,413 690,411 690,455 618,457 547,459 475,460 404,460 333,459 261,457 190,455"/>
        <Baseline points="190,443 261,445 333,447 404,448 475,448 547,447 618,445 690,443"/>
        <Word id="w20">
          <Coords points="190,411 234,412 234,456 190,455"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w21">
          <Coords points="250,413 362,415 362,459 250,457"/>
          <TextEquiv>
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w22">
          <Coords points="378,416 464,416 464,460 378,460"/>
          <TextEquiv>
            <Unicode>before</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w23">
          <Coords points="480,416 555,415 555,459 480,460"/>
          <TextEquiv>
            <Unicode>noon.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w24">
          <Coords points="571,414 621,413 621,457 571,458"/>
          <TextEquiv>
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w25">
          <Coords points="637,413 690,411 690,455 637,457"/>
          <TextEquiv>
            <Unicode>last</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>the harbour before noon. The last</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l5" custom="readingOrder {index:3;}">
        <Coords points="190,483 259,485 328,487 397,488 466,488 535,487 604,486 673,483 673,527 604,530 535,531 466,532 397,532 328,531 259,529 190,527"/>
        <Baseline points="190,515 259,517 328,519 397,520 466,520 535,519 604,518 673,515"/>
        <Word id="w26">
          <Coords points="190,483 217,484 217,528 190,527"/>
          <TextEquiv>
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w27">
          <Coords points="233,484 303,486 303,530 233,528"/>
          <TextEquiv>
            <Unicode>them</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w28">
          <Coords points="319,487 419,488 419,532 319,531"/>
          <TextEquiv>
            <Unicode>carried</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w29">
          <Coords points="435,488 495,488 495,532 435,532"/>
          <TextEquiv>
            <Unicode>salt,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w30">
          <Coords points="511,488 601,486 601,530 511,532"/>
          <TextEquiv>
            <Unicode>timber</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w31">
          <Coords points="617,485 673,483 673,527 617,529"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>of them carried salt, timber and</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l6" custom="readingOrder {index:4;}">
        <Coords points="190,555 250,557 309,559 369,560 429,560 488,560 548,559 608,558 608,602 548,603 488,604 429,604 369,604 309,603 250,601 190,599"/>
        <Baseline points="190,587 250,589 309,591 369,592 429,592 488,592 548,591 608,590"/>
        <Word id="w32">
          <Coords points="190,555 260,557 260,601 190,599"/>
          <TextEquiv>
            <Unicode>forty</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w33">
          <Coords points="276,558 363,559 363,603 276,602"/>
          <TextEquiv>
            <Unicode>letters</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w34">
          <Coords points="379,560 421,560 421,604 379,604"/>
          <TextEquiv>
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w35">
          <Coords points="437,560 481,560 481,604 437,604"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w36">
          <Coords points="497,560 608,558 608,602 497,604"/>
          <TextEquiv>
            <Unicode>islands.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>forty letters for the islands.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l7" custom="readingOrder {index:5;}">
        <Coords points="190,627 259,629 328,631 397,632 466,632 535,631 604,630 673,627 673,671 604,674 535,675 466,676 397,676 328,675 259,673 190,671"/>
        <Baseline points="190,659 259,661 328,663 397,664 466,664 535,663 604,662 673,659"/>
        <Word id="w37">
          <Coords points="190,627 226,628 226,672 190,671"/>
          <TextEquiv>
            <Unicode>In</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w38">
          <Coords points="242,629 286,630 286,674 242,673"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w39">
          <Coords points="302,630 408,632 408,676 302,674"/>
          <TextEquiv>
            <Unicode>evening</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w40">
          <Coords points="424,632 441,632 441,676 424,676"/>
          <TextEquiv>
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w41">
          <Coords points="457,632 576,630 576,674 457,676"/>
          <TextEquiv>
            <Unicode>stranger</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w42">
          <Coords points="592,630 673,627 673,671 592,674"/>
          <TextEquiv>
            <Unicode>asked</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>In the evening a stranger asked</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l8" custom="readingOrder {index:6;}">
        <Coords points="190,699 256,701 322,703 389,704 455,704 521,703 587,702 654,700 654,744 587,746 521,747 455,748 389,748 322,747 256,745 190,743"/>
        <Baseline points="190,731 256,733 322,735 389,736 455,736 521,735 587,734 654,732"/>
        <Word id="w43">
          <Coords points="190,699 233,700 233,744 190,743"/>
          <TextEquiv>
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w44">
          <Coords points="249,701 266,701 266,745 249,745"/>
          <TextEquiv>
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w45">
          <Coords points="282,702 359,703 359,747 282,746"/>
          <TextEquiv>
            <Unicode>room,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w46">
          <Coords points="375,704 430,704 430,748 375,748"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w47">
          <Coords points="446,704 508,704 508,748 446,748"/>
          <TextEquiv>
            <Unicode>paid</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w48">
          <Coords points="524,703 552,703 552,747 524,747"/>
          <TextEquiv>
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w49">
          <Coords points="568,703 654,700 654,744 568,747"/>
          <TextEquiv>
            <Unicode>silver.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>for a room, and paid in silver.</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r3" custom="readingOrder {index:2;}">
      <Coords points="790,244 1302,244 1302,738 790,738"/>
      <TextLine id="l9" custom="readingOrder {index:0;}">
        <Coords points="790,262 861,259 931,255 1002,252 1072,249 1143,247 1213,245 1284,244 1284,288 1213,289 1143,291 1072,293 1002,296 931,299 861,303 790,306"/>
        <Baseline points="790,294 861,291 931,287 1002,284 1072,281 1143,279 1213,277 1284,276"/>
        <Word id="w50">
          <Coords points="790,262 834,260 834,304 790,306"/>
          <TextEquiv>
            <Unicode>On</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w51">
          <Coords points="850,259 963,254 963,298 850,303"/>
          <TextEquiv>
            <Unicode>Tuesday</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w52">
          <Coords points="979,253 1000,252 1000,296 979,297"/>
          <TextEquiv>
            <Unicode>it</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w53">
          <Coords points="1016,251 1108,248 1108,292 1016,295"/>
          <TextEquiv>
            <Unicode>rained</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w54">
          <Coords points="1124,247 1191,245 1191,289 1124,291"/>
          <TextEquiv>
            <Unicode>until</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w55">
          <Coords points="1207,245 1284,244 1284,288 1207,289"/>
          <TextEquiv>
            <Unicode>dark.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>On Tuesday it rained until dark.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l10" custom="readingOrder {index:1;}">
        <Coords points="790,334 863,331 936,327 1009,324 1082,321 1155,318 1229,317 1302,316 1302,360 1229,361 1155,362 1082,365 1009,368 936,371 863,375 790,378"/>
        <Baseline points="790,366 863,363 936,359 1009,356 1082,353 1155,350 1229,349 1302,348"/>
        <Word id="w56">
          <Coords points="790,334 838,332 838,376 790,378"/>
          <TextEquiv>
            <Unicode>We</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w57">
          <Coords points="854,331 964,326 964,370 854,375"/>
          <TextEquiv>
            <Unicode>mended</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w58">
          <Coords points="980,325 1024,323 1024,367 980,369"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w59">
          <Coords points="1040,322 1111,320 1111,364 1040,366"/>
          <TextEquiv>
            <Unicode>great</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w60">
          <Coords points="1127,319 1230,317 1230,361 1127,363"/>
          <TextEquiv>
            <Unicode>lantern</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w61">
          <Coords points="1246,316 1302,316 1302,360 1246,360"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>We mended the great lantern and</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l11" custom="readingOrder {index:2;}">
        <Coords points="790,406 858,403 927,400 995,396 1063,393 1132,391 1200,389 1268,388 1268,432 1200,433 1132,435 1063,437 995,440 927,444 858,447 790,450"/>
        <Baseline points="790,438 858,435 927,432 995,428 1063,425 1132,423 1200,421 1268,420"/>
        <Word id="w62">
          <Coords points="790,406 898,401 898,445 790,450"/>
          <TextEquiv>
            <Unicode>counted</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w63">
          <Coords points="914,400 957,398 957,442 914,444"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w64">
          <Coords points="973,397 1071,393 1071,437 973,441"/>
          <TextEquiv>
            <Unicode>barrels</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w65">
          <Coords points="1087,393 1116,392 1116,436 1087,437"/>
          <TextEquiv>
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w66">
          <Coords points="1132,391 1176,390 1176,434 1132,435"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w67">
          <Coords points="1192,389 1268,388 1268,432 1192,433"/>
          <TextEquiv>
            <Unicode>store,</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>counted the barrels in the store,</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l12" custom="readingOrder {index:3;}">
        <Coords points="790,478 859,475 928,472 996,468 1065,465 1134,463 1203,461 1272,460 1272,504 1203,505 1134,507 1065,509 996,512 928,516 859,519 790,522"/>
        <Baseline points="790,510 859,507 928,504 996,500 1065,497 1134,495 1203,493 1272,492"/>
        <Word id="w68">
          <Coords points="790,478 817,477 817,521 790,522"/>
          <TextEquiv>
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w69">
          <Coords points="833,476 919,472 919,516 833,520"/>
          <TextEquiv>
            <Unicode>which</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w70">
          <Coords points="935,471 985,469 985,513 935,515"/>
          <TextEquiv>
            <Unicode>two</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w71">
          <Coords points="1001,468 1067,465 1067,509 1001,512"/>
          <TextEquiv>
            <Unicode>were</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w72">
          <Coords points="1083,465 1165,462 1165,506 1083,509"/>
          <TextEquiv>
            <Unicode>found</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w73">
          <Coords points="1181,462 1272,460 1272,504 1181,506"/>
          <TextEquiv>
            <Unicode>empty.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>of which two were found empty.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l13" custom="readingOrder {index:4;}">
        <Coords points="790,550 856,547 923,544 989,541 1055,538 1122,535 1188,534 1255,532 1255,576 1188,578 1122,579 1055,582 989,585 923,588 856,591 790,594"/>
        <Baseline points="790,582 856,579 923,576 989,573 1055,570 1122,567 1188,566 1255,564"/>
        <Word id="w74">
          <Coords points="790,550 840,548 840,592 790,594"/>
          <TextEquiv>
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w75">
          <Coords points="856,547 975,541 975,585 856,591"/>
          <TextEquiv>
            <Unicode>stranger</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w76">
          <Coords points="991,541 1041,538 1041,582 991,585"/>
          <TextEquiv>
            <Unicode>has</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w77">
          <Coords points="1057,538 1102,536 1102,580 1057,582"/>
          <TextEquiv>
            <Unicode>not</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w78">
          <Coords points="1118,535 1179,534 1179,578 1118,579"/>
          <TextEquiv>
            <Unicode>been</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w79">
          <Coords points="1195,533 1255,532 1255,576 1195,577"/>
          <TextEquiv>
            <Unicode>seen</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>The stranger has not been seen</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l14" custom="readingOrder {index:5;}">
        <Coords points="790,622 854,619 917,616 981,613 1045,610 1108,608 1172,606 1235,605 1235,649 1172,650 1108,652 1045,654 981,657 917,660 854,663 790,666"/>
        <Baseline points="790,654 854,651 917,648 981,645 1045,642 1108,640 1172,638 1235,637"/>
        <Word id="w80">
          <Coords points="790,622 859,619 859,663 790,666"/>
          <TextEquiv>
            <Unicode>since</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w81">
          <Coords points="875,618 1001,612 1001,656 875,662"/>
          <TextEquiv>
            <Unicode>morning,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w82">
          <Coords points="1017,611 1062,610 1062,654 1017,655"/>
          <TextEquiv>
            <Unicode>but</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w83">
          <Coords points="1078,609 1121,607 1121,651 1078,653"/>
          <TextEquiv>
            <Unicode>his</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w84">
          <Coords points="1137,607 1196,605 1196,649 1137,651"/>
          <TextEquiv>
            <Unicode>boat</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w85">
          <Coords points="1212,605 1235,605 1235,649 1212,649"/>
          <TextEquiv>
            <Unicode>is</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>since morning, but his boat is</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l15" custom="readingOrder {index:6;}">
        <Coords points="790,694 849,692 908,689 967,686 1026,683 1086,681 1145,679 1204,677 1204,721 1145,723 1086,725 1026,727 967,730 908,733 849,736 790,738"/>
        <Baseline points="790,726 849,724 908,721 967,718 1026,715 1086,713 1145,711 1204,709"/>
        <Word id="w86">
          <Coords points="790,694 844,692 844,736 790,738"/>
          <TextEquiv>
            <Unicode>still</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w87">
          <Coords points="860,691 913,688 913,732 860,735"/>
          <TextEquiv>
            <Unicode>tied</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w88">
          <Coords points="929,688 963,686 963,730 929,732"/>
          <TextEquiv>
            <Unicode>up</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w89">
          <Coords points="979,685 1008,684 1008,728 979,729"/>
          <TextEquiv>
            <Unicode>at</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w90">
          <Coords points="1024,683 1067,681 1067,725 1024,727"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w91">
          <Coords points="1083,681 1126,679 1126,723 1083,725"/>
          <TextEquiv>
            <Unicode>old</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w92">
          <Coords points="1142,679 1204,677 1204,721 1142,723"/>
          <TextEquiv>
            <Unicode>pier.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>still tied up at the old pier.</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r4" custom="readingOrder {index:3;}">
      <Coords points="68,154 112,154 112,775 68,775"/>
      <TextLine id="l16" custom="readingOrder {index:0;}">
        <Coords points="68,773 68,685 68,596 68,508 68,420 68,331 68,243 68,154 112,156 112,245 112,333 112,422 112,510 112,599 112,687 112,775"/>
        <Baseline points="100,775 100,686 100,598 100,510 100,421 100,333 100,244 100,156"/>
        <Word id="w93">
          <Coords points="68,773 68,702 112,704 112,775"/>
          <TextEquiv>
            <Unicode>Read</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w94">
          <Coords points="68,686 68,631 112,633 112,688"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w95">
          <Coords points="68,615 68,532 112,534 112,617"/>
          <TextEquiv>
            <Unicode>found</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w96">
          <Coords points="68,516 68,421 112,423 112,518"/>
          <TextEquiv>
            <Unicode>correct</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w97">
          <Coords points="68,405 68,377 112,379 112,407"/>
          <TextEquiv>
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w98">
          <Coords points="68,361 68,317 112,319 112,363"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w99">
          <Coords points="68,301 68,231 112,233 112,303"/>
          <TextEquiv>
            <Unicode>same</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w100">
          <Coords points="68,215 68,154 112,156 112,217"/>
          <TextEquiv>
            <Unicode>year</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>Read and found correct in the same year</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
