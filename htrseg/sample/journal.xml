<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15/pagecontent.xsd">
  <Metadata>
    <Creator>htrseg</Creator>
    <Created>2027-01-02T11:48:01+00:00</Created>
    <LastChange>2027-01-02T11:48:01+00:00</LastChange>
  </Metadata>
  <Page imageFilename="journal.jpg" imageWidth="1480" imageHeight="900">
    <ReadingOrder>
      <OrderedGroup id="order1">
        <RegionRefIndexed index="0" regionRef="r1"/>
        <RegionRefIndexed index="1" regionRef="r2"/>
        <RegionRefIndexed index="2" regionRef="r3"/>
        <RegionRefIndexed index="3" regionRef="r4"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1" custom="readingOrder {index:0;}">
      <Coords points="380,88 1127,88 1127,170 380,170"/>
      <TextLine id="l1" custom="readingOrder {index:0;}">
        <Coords points="380,110 487,111 593,110 700,107 807,102 913,98 1020,93 1127,88 1127,148 1020,152 913,157 807,162 700,166 593,169 487,170 380,170"/>
        <Baseline points="380,153 487,154 593,153 700,150 807,146 913,141 1020,136 1127,131"/>
        <Word id="w1">
          <Coords points="380,110 525,111 525,170 380,170"/>
          <TextEquiv>
            <Unicode>Journal</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w2">
          <Coords points="546,110 583,110 583,169 546,170"/>
          <TextEquiv>
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w3">
          <Coords points="604,109 664,108 664,167 604,169"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w4">
          <Coords points="685,107 837,101 837,161 685,166"/>
          <TextEquiv>
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w5">
          <Coords points="859,100 999,94 999,153 859,160"/>
          <TextEquiv>
            <Unicode>master,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w6">
          <Coords points="1020,93 1127,88 1127,148 1020,152"/>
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
        <Coords points="190,266 263,269 335,271 408,272 480,272 553,271 625,270 698,268 698,312 625,314 553,315 480,316 408,316 335,315 263,313 190,310"/>
        <Baseline points="190,298 263,301 335,303 408,304 480,304 553,303 625,302 698,300"/>
        <Word id="w7">
          <Coords points="190,266 234,268 234,312 190,310"/>
          <TextEquiv>
            <Unicode>On</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w8">
          <Coords points="250,268 364,271 364,315 250,312"/>
          <TextEquiv>
            <Unicode>Monday</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w9">
          <Coords points="380,271 424,272 424,316 380,315"/>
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
          <Coords points="528,272 598,271 598,315 528,316"/>
          <TextEquiv>
            <Unicode>came</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w12">
          <Coords points="614,270 698,268 698,312 614,314"/>
          <TextEquiv>
            <Unicode>round</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>On Monday the wind came round</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l3" custom="readingOrder {index:1;}">
        <Coords points="190,338 261,341 332,343 404,344 475,344 546,343 617,342 688,340 688,384 617,386 546,387 475,388 404,388 332,387 261,385 190,382"/>
        <Baseline points="190,370 261,373 332,375 404,376 475,376 546,375 617,374 688,372"/>
        <Word id="w13">
          <Coords points="190,338 216,339 216,383 190,382"/>
          <TextEquiv>
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w14">
          <Coords points="232,340 276,341 276,385 232,384"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w15">
          <Coords points="292,342 379,343 379,387 292,386"/>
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
          <Coords points="466,344 538,344 538,388 466,388"/>
          <TextEquiv>
            <Unicode>three</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w18">
          <Coords points="554,343 626,342 626,386 554,387"/>
          <TextEquiv>
            <Unicode>ships</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w19">
          <Coords points="642,342 688,340 688,384 642,386"/>
          <TextEquiv>
            <Unicode>left</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>to the north, and three ships left</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l4" custom="readingOrder {index:2;}">
        <Coords points="190,410 261,413 333,415 404,416 475,416 547,415 618,414 690,412 690,456 618,458 547,459 475,460 404,460 333,459 261,457 190,454"/>
        <Baseline points="190,442 261,445 333,447 404,448 475,448 547,447 618,446 690,444"/>
        <Word id="w20">
          <Coords points="190,410 234,412 234,456 190,454"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w21">
          <Coords points="250,412 362,415 362,459 250,456"/>
          <TextEquiv>
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w22">
          <Coords points="378,415 464,416 464,460 378,459"/>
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
          <Coords points="571,415 621,414 621,458 571,459"/>
          <TextEquiv>
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w25">
          <Coords points="637,414 690,412 690,456 637,458"/>
          <TextEquiv>
            <Unicode>last</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>the harbour before noon. The last</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l5" custom="readingOrder {index:3;}">
        <Coords points="190,482 259,485 328,487 397,488 466,488 535,488 604,486 673,485 673,529 604,530 535,532 466,532 397,532 328,531 259,529 190,526"/>
        <Baseline points="190,514 259,517 328,519 397,520 466,520 535,520 604,518 673,517"/>
        <Word id="w26">
          <Coords points="190,482 217,483 217,527 190,526"/>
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
          <Coords points="319,486 419,488 419,532 319,530"/>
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
          <Coords points="511,488 601,487 601,531 511,532"/>
          <TextEquiv>
            <Unicode>timber</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w31">
          <Coords points="617,486 673,485 673,529 617,530"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>of them carried salt, timber and</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l6" custom="readingOrder {index:4;}">
        <Coords points="190,554 250,556 309,558 369,559 429,560 488,560 548,559 608,558 608,602 548,603 488,604 429,604 369,603 309,602 250,600 190,598"/>
        <Baseline points="190,586 250,588 309,590 369,591 429,592 488,592 548,591 608,590"/>
        <Word id="w32">
          <Coords points="190,554 260,557 260,601 190,598"/>
          <TextEquiv>
            <Unicode>forty</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w33">
          <Coords points="276,557 363,559 363,603 276,601"/>
          <TextEquiv>
            <Unicode>letters</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w34">
          <Coords points="379,559 421,560 421,604 379,603"/>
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
        <Coords points="190,626 259,629 328,631 397,632 466,632 535,632 604,630 673,629 673,673 604,674 535,676 466,676 397,676 328,675 259,673 190,670"/>
        <Baseline points="190,658 259,661 328,663 397,664 466,664 535,664 604,662 673,661"/>
        <Word id="w37">
          <Coords points="190,626 226,628 226,672 190,670"/>
          <TextEquiv>
            <Unicode>In</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w38">
          <Coords points="242,628 286,630 286,674 242,672"/>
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
          <Coords points="457,632 576,631 576,675 457,676"/>
          <TextEquiv>
            <Unicode>stranger</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w42">
          <Coords points="592,631 673,629 673,673 592,675"/>
          <TextEquiv>
            <Unicode>asked</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>In the evening a stranger asked</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l8" custom="readingOrder {index:6;}">
        <Coords points="190,698 256,701 322,702 389,704 455,704 521,704 587,703 654,701 654,745 587,747 521,748 455,748 389,748 322,746 256,745 190,742"/>
        <Baseline points="190,730 256,733 322,734 389,736 455,736 521,736 587,735 654,733"/>
        <Word id="w43">
          <Coords points="190,698 233,700 233,744 190,742"/>
          <TextEquiv>
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w44">
          <Coords points="249,700 266,701 266,745 249,744"/>
          <TextEquiv>
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w45">
          <Coords points="282,701 359,703 359,747 282,745"/>
          <TextEquiv>
            <Unicode>room,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w46">
          <Coords points="375,703 430,704 430,748 375,747"/>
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
          <Coords points="524,704 552,703 552,747 524,748"/>
          <TextEquiv>
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w49">
          <Coords points="568,703 654,701 654,745 568,747"/>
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
      <Coords points="860,244 1372,244 1372,737 860,737"/>
      <TextLine id="l9" custom="readingOrder {index:0;}">
        <Coords points="860,261 931,258 1001,255 1072,252 1142,249 1213,247 1283,245 1354,244 1354,288 1283,289 1213,291 1142,293 1072,296 1001,299 931,302 860,305"/>
        <Baseline points="860,293 931,290 1001,287 1072,284 1142,281 1213,279 1283,277 1354,276"/>
        <Word id="w50">
          <Coords points="860,261 904,259 904,303 860,305"/>
          <TextEquiv>
            <Unicode>On</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w51">
          <Coords points="920,258 1033,253 1033,297 920,302"/>
          <TextEquiv>
            <Unicode>Tuesday</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w52">
          <Coords points="1049,253 1070,252 1070,296 1049,297"/>
          <TextEquiv>
            <Unicode>it</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w53">
          <Coords points="1086,251 1178,248 1178,292 1086,295"/>
          <TextEquiv>
            <Unicode>rained</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w54">
          <Coords points="1194,247 1261,245 1261,289 1194,291"/>
          <TextEquiv>
            <Unicode>until</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w55">
          <Coords points="1277,245 1354,244 1354,288 1277,289"/>
          <TextEquiv>
            <Unicode>dark.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>On Tuesday it rained until dark.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l10" custom="readingOrder {index:1;}">
        <Coords points="860,333 933,330 1006,326 1079,323 1152,320 1225,318 1299,317 1372,316 1372,360 1299,361 1225,362 1152,364 1079,367 1006,370 933,374 860,377"/>
        <Baseline points="860,365 933,362 1006,358 1079,355 1152,352 1225,350 1299,349 1372,348"/>
        <Word id="w56">
          <Coords points="860,333 908,331 908,375 860,377"/>
          <TextEquiv>
            <Unicode>We</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w57">
          <Coords points="924,330 1034,325 1034,369 924,374"/>
          <TextEquiv>
            <Unicode>mended</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w58">
          <Coords points="1050,324 1094,323 1094,367 1050,368"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w59">
          <Coords points="1110,322 1181,319 1181,363 1110,366"/>
          <TextEquiv>
            <Unicode>great</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w60">
          <Coords points="1197,319 1300,317 1300,361 1197,363"/>
          <TextEquiv>
            <Unicode>lantern</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w61">
          <Coords points="1316,316 1372,316 1372,360 1316,360"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>We mended the great lantern and</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l11" custom="readingOrder {index:2;}">
        <Coords points="860,405 928,402 997,399 1065,396 1133,393 1202,391 1270,389 1338,388 1338,432 1270,433 1202,435 1133,437 1065,440 997,443 928,446 860,449"/>
        <Baseline points="860,437 928,434 997,431 1065,428 1133,425 1202,423 1270,421 1338,420"/>
        <Word id="w62">
          <Coords points="860,405 968,400 968,444 860,449"/>
          <TextEquiv>
            <Unicode>counted</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w63">
          <Coords points="984,399 1027,397 1027,441 984,443"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w64">
          <Coords points="1043,397 1141,393 1141,437 1043,441"/>
          <TextEquiv>
            <Unicode>barrels</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w65">
          <Coords points="1157,392 1186,391 1186,435 1157,436"/>
          <TextEquiv>
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w66">
          <Coords points="1202,391 1246,390 1246,434 1202,435"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w67">
          <Coords points="1262,389 1338,388 1338,432 1262,433"/>
          <TextEquiv>
            <Unicode>store,</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>counted the barrels in the store,</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l12" custom="readingOrder {index:3;}">
        <Coords points="860,477 929,474 998,471 1066,468 1135,465 1204,463 1273,461 1342,460 1342,504 1273,505 1204,507 1135,509 1066,512 998,515 929,518 860,521"/>
        <Baseline points="860,509 929,506 998,503 1066,500 1135,497 1204,495 1273,493 1342,492"/>
        <Word id="w68">
          <Coords points="860,477 887,476 887,520 860,521"/>
          <TextEquiv>
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w69">
          <Coords points="903,475 989,471 989,515 903,519"/>
          <TextEquiv>
            <Unicode>which</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w70">
          <Coords points="1005,471 1055,468 1055,512 1005,515"/>
          <TextEquiv>
            <Unicode>two</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w71">
          <Coords points="1071,468 1137,465 1137,509 1071,512"/>
          <TextEquiv>
            <Unicode>were</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w72">
          <Coords points="1153,464 1235,462 1235,506 1153,508"/>
          <TextEquiv>
            <Unicode>found</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w73">
          <Coords points="1251,462 1342,460 1342,504 1251,506"/>
          <TextEquiv>
            <Unicode>empty.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>of which two were found empty.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l13" custom="readingOrder {index:4;}">
        <Coords points="860,549 926,546 993,543 1059,540 1125,537 1192,535 1258,533 1325,532 1325,576 1258,577 1192,579 1125,581 1059,584 993,587 926,590 860,593"/>
        <Baseline points="860,581 926,578 993,575 1059,572 1125,569 1192,567 1258,565 1325,564"/>
        <Word id="w74">
          <Coords points="860,549 910,547 910,591 860,593"/>
          <TextEquiv>
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w75">
          <Coords points="926,546 1045,541 1045,585 926,590"/>
          <TextEquiv>
            <Unicode>stranger</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w76">
          <Coords points="1061,540 1111,538 1111,582 1061,584"/>
          <TextEquiv>
            <Unicode>has</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w77">
          <Coords points="1127,537 1172,536 1172,580 1127,581"/>
          <TextEquiv>
            <Unicode>not</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w78">
          <Coords points="1188,535 1249,534 1249,578 1188,579"/>
          <TextEquiv>
            <Unicode>been</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w79">
          <Coords points="1265,533 1325,532 1325,576 1265,577"/>
          <TextEquiv>
            <Unicode>seen</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>The stranger has not been seen</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l14" custom="readingOrder {index:5;}">
        <Coords points="860,621 924,618 987,615 1051,612 1115,610 1178,608 1242,606 1305,605 1305,649 1242,650 1178,652 1115,654 1051,656 987,659 924,662 860,665"/>
        <Baseline points="860,653 924,650 987,647 1051,644 1115,642 1178,640 1242,638 1305,637"/>
        <Word id="w80">
          <Coords points="860,621 929,618 929,662 860,665"/>
          <TextEquiv>
            <Unicode>since</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w81">
          <Coords points="945,617 1071,612 1071,656 945,661"/>
          <TextEquiv>
            <Unicode>morning,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w82">
          <Coords points="1087,611 1132,609 1132,653 1087,655"/>
          <TextEquiv>
            <Unicode>but</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w83">
          <Coords points="1148,609 1191,607 1191,651 1148,653"/>
          <TextEquiv>
            <Unicode>his</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w84">
          <Coords points="1207,607 1266,605 1266,649 1207,651"/>
          <TextEquiv>
            <Unicode>boat</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w85">
          <Coords points="1282,605 1305,605 1305,649 1282,649"/>
          <TextEquiv>
            <Unicode>is</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv>
          <Unicode>since morning, but his boat is</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="l15" custom="readingOrder {index:6;}">
        <Coords points="860,693 919,691 978,688 1037,685 1096,683 1156,680 1215,679 1274,677 1274,721 1215,723 1156,724 1096,727 1037,729 978,732 919,735 860,737"/>
        <Baseline points="860,725 919,723 978,720 1037,717 1096,715 1156,712 1215,711 1274,709"/>
        <Word id="w86">
          <Coords points="860,693 914,691 914,735 860,737"/>
          <TextEquiv>
            <Unicode>still</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w87">
          <Coords points="930,690 983,687 983,731 930,734"/>
          <TextEquiv>
            <Unicode>tied</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w88">
          <Coords points="999,687 1033,685 1033,729 999,731"/>
          <TextEquiv>
            <Unicode>up</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w89">
          <Coords points="1049,685 1078,683 1078,727 1049,729"/>
          <TextEquiv>
            <Unicode>at</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w90">
          <Coords points="1094,683 1137,681 1137,725 1094,727"/>
          <TextEquiv>
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w91">
          <Coords points="1153,680 1196,679 1196,723 1153,724"/>
          <TextEquiv>
            <Unicode>old</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w92">
          <Coords points="1212,679 1274,677 1274,721 1212,723"/>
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
        <Coords points="68,773 68,685 68,596 68,508 68,419 68,331 68,242 68,154 112,156 112,244 112,333 112,421 112,510 112,598 112,687 112,775"/>
        <Baseline points="100,775 100,686 100,598 100,509 100,421 100,332 100,244 100,155"/>
        <Word id="w93">
          <Coords points="68,773 68,701 112,703 112,775"/>
          <TextEquiv>
            <Unicode>Read</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w94">
          <Coords points="68,685 68,630 112,632 112,687"/>
          <TextEquiv>
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w95">
          <Coords points="68,614 68,532 112,534 112,616"/>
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
          <Coords points="68,301 68,230 112,232 112,303"/>
          <TextEquiv>
            <Unicode>same</Unicode>
          </TextEquiv>
        </Word>
        <Word id="w100">
          <Coords points="68,214 68,154 112,156 112,216"/>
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
